#include "runtime/alone.hpp"

#include <chrono>
#include <thread>

namespace sinter {
namespace {

// Far longer than any CPU keeps a store to itself.
constexpr std::chrono::milliseconds kStoresArrive{10};

std::atomic<bool> can_be_first{false}, may_have_a_first{false};

// Among several threads, registering would take milliseconds. Nobody is then ever alone.
[[gnu::constructor]] void allow_solitude() {
  can_be_first = may_have_a_first = os::single_threaded() && os::allow_barriers();
}

}  // namespace

// The barrier runs on every thread. The first has then either seen that its solitude has ended, or
// shown that it is in a step. A sandbox may have forbidden the barrier since it was registered.
bool Solitude::arrive() noexcept {
  arrival = can_be_first.exchange(false) ? Arrival::First : Arrival::Later;
  if (arrival == Arrival::First || !may_have_a_first) return arrival == Arrival::First;
  has_ended = true;
  if (!os::barrier_on_all_threads()) std::this_thread::sleep_for(kStoresArrive);
  while (is_in_a_step.load(std::memory_order_acquire)) std::this_thread::yield();
  may_have_a_first = false;
  return false;
}

}  // namespace sinter
