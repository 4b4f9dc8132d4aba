// The workloads in sinter's public spelling, for the benchmarks and the race alike. Every call
// builds its expression anew, as user code does. race/workloads.py has their shapes.
#pragma once

#include <map>
#include <sinter/sinter.hpp>
#include <string>
#include <vector>

#include "race/harness.hpp"

namespace workloads {

/// A tensor that the harness can make and fill.
struct Array : sinter::Tensor {
  explicit Array(const bench::Spec& spec);
  using Tensor::operator=;

  /// Does not expose the memory, so write through it only while nothing is pending.
  void* data();

  /// What `data` returned at first, for baselines, which must not pay for asking.
  void* const memory;
};

using Arrays = std::vector<Array>;
using Table = std::map<std::string, bench::Workload<Array>>;

/// The sixteen that the headline figure comes from.
Table standard();
/// Other formulas of the same families, which show whether a gain is a general one.
Table further();
/// Both of those, and `three_ops`, whose time is a call's overhead.
Table all();

}  // namespace workloads
