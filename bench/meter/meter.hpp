// Times a workload under Google Benchmark, with counters for what it does to memory.
#pragma once

#include <benchmark/benchmark.h>

#include <string>

#include "workloads/workloads.hpp"

namespace meter {

struct Case {
  std::string name;
  bench::Job job;
  bench::Workload<workloads::Array> workload;
  sinter::Backend backend = sinter::Backend::Jit;
  int threads = 1;
  benchmark::TimeUnit unit = benchmark::kMicrosecond;
  /// Puts the process in the state that is to be measured.
  void (*before)() = nullptr;
  /// If given, the first output must be close to this one's.
  bench::Workload<workloads::Array> reference = nullptr;
};

/// Registers a benchmark of the steady state: the first calls are not timed. Its counters are
///   GB      bytes of inputs read and outputs written, a second
///   malloc  calls an iteration
///   faults  page faults an iteration
///   peak    peak resident memory over the bytes of inputs and outputs, where those are large
void add(const Case& measured);

/// Registers it as NAME/jit and NAME/interpreter.
void add_on_both_backends(const Case& measured);

/// Runs those that the arguments select. The result is the exit status: 1 if any failed.
int run_all(int argc, char** argv);

}  // namespace meter
