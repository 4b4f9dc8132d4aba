// Other ways to compute `a * b + c` and tanh-GELU, on the same memory as the fused workloads.
#pragma once

#include <span>

#include "workloads/workloads.hpp"

namespace workloads {

struct Baseline {
  const char* workload;
  const char* name;
  bench::Workload<Array> run;
};

/// They are run with one thread.
std::span<const Baseline> baselines();

}  // namespace workloads
