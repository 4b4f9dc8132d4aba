// What stats() reports.
#pragma once

#include <atomic>
#include <cstdint>

#include "os/per_thread.hpp"

namespace sinter {

enum class Counter {
  JitLaunches,
  InterpreterLaunches,
  KernelsCompiled,
  DiskCacheHits,
  BundleHits,
  BuffersAllocated,
  PlansMade,
  LibraryCalls
};

inline constexpr int kCounters = static_cast<int>(Counter::LibraryCalls) + 1;

/// Each thread counts for itself, so that launches share no cache line.
struct Counts {
  std::atomic<uint64_t> of[kCounters]{};
};

inline void count(Counter counter) {
  std::atomic<uint64_t>& n = os::PerThread<Counts>::mine().of[static_cast<int>(counter)];
  n.store(n.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

/// This thread's share of a counter. Only differences mean anything.
inline uint64_t counted_here(Counter counter) {
  return os::PerThread<Counts>::mine().of[static_cast<int>(counter)].load(
      std::memory_order_relaxed);
}

}  // namespace sinter
