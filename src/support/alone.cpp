#include "support/alone.hpp"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <thread>

namespace sinter {
namespace {

// Far longer than any CPU keeps a store to itself.
constexpr std::chrono::milliseconds kStoresArrive{10};

bool membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

std::atomic<bool> can_be_first{false}, may_have_a_first{false};

// Among several threads, registering would take milliseconds. Nobody is then ever alone.
[[gnu::constructor]] void allow_solitude() {
  can_be_first = may_have_a_first =
      single_threaded() && membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

}  // namespace

// The barrier runs on every thread. The first has then either seen that its solitude has ended, or
// shown that it is in a step. A sandbox may have forbidden the barrier since it was registered.
bool Solitude::arrive() noexcept {
  arrival = can_be_first.exchange(false) ? Arrival::First : Arrival::Later;
  if (arrival == Arrival::First || !may_have_a_first) return arrival == Arrival::First;
  has_ended = true;
  if (!membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) std::this_thread::sleep_for(kStoresArrive);
  while (is_in_a_step.load(std::memory_order_acquire)) std::this_thread::yield();
  may_have_a_first = false;
  return false;
}

}  // namespace sinter
