#include "profile/counters.hpp"

#include <sinter/engine.hpp>

namespace sinter {
namespace {

std::atomic<uint64_t> at_last_reset[kCounters];

uint64_t total(int counter) {
  uint64_t sum = 0;
  os::PerThread<Counts>::for_each([&](const Counts& counts) { sum += counts.of[counter].load(); });
  return sum;
}

uint64_t since_reset(Counter counter) {
  const int i = static_cast<int>(counter);
  const uint64_t before = at_last_reset[i];
  return total(i) - before;
}

}  // namespace

Stats stats() {
  using enum Counter;
  return {since_reset(JitLaunches),     since_reset(InterpreterLaunches),
          since_reset(KernelsCompiled), since_reset(DiskCacheHits),
          since_reset(BundleHits),      since_reset(BuffersAllocated),
          since_reset(PlansMade),       since_reset(LibraryCalls)};
}

void reset_stats() {
  for (int i = 0; i < kCounters; ++i) at_last_reset[i] = total(i);
}

}  // namespace sinter
