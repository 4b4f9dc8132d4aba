#include "runtime/thread_supply.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

#include "os/memory.hpp"

namespace sinter::runtime {
namespace {

using Clock = std::chrono::steady_clock;

// A worker's stack, and what oneTBB's own allocator takes.
constexpr size_t kBytesPerThread = size_t{16} << 20;
constexpr auto kTimeBetweenTrials = std::chrono::seconds(1);

std::atomic<int> proven{1};
std::atomic<Clock::time_point> next_trial{};

// Has up to `count` threads alive at once, and returns how many that were.
int try_threads(int count) {
  std::mutex gate;
  std::vector<std::jthread> threads;
  const std::lock_guard closed(gate);
  try {
    while (std::ssize(threads) < count && os::has_headroom((threads.size() + 1) * kBytesPerThread))
      threads.emplace_back([&gate] { const std::lock_guard passing(gate); });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the count so far is the answer
  }
  return static_cast<int>(threads.size());
}

}  // namespace

int obtainable_threads(int wanted) {
  int known = proven;
  if (wanted <= known) return wanted;
  if (Clock::now() < next_trial.load()) return known;
  const int found = known + try_threads(wanted - known);
  if (found < wanted) next_trial = Clock::now() + kTimeBetweenTrials;
  proven.compare_exchange_strong(known, found);
  return std::min(wanted, proven.load());
}

}  // namespace sinter::runtime
