// What stats() reports.
#pragma once

namespace sinter {

enum class Counter {
  JitLaunches,
  InterpreterLaunches,
  KernelsCompiled,
  DiskCacheHits,
  BundleHits,
  BuffersAllocated
};

void count(Counter counter);

}  // namespace sinter
