// The order of a nest's parallel loops, and which of them runs in vectors.
#pragma once

#include <vector>

#include "plan/dataflow.hpp"

namespace sinter::plan {

struct Schedule {
  std::vector<int> outer;  ///< looped over by the runtime, outermost first
  int row;                 ///< the program's outermost loop; it may have been added, with extent 1
  std::vector<int> inner;  ///< the program's other parallel loops
  int vector = -1;         ///< the one among `inner` that is a vector loop
  bool splits_columns = false;
  std::vector<int> staged;  ///< the Load terms that are read through transposed tiles
};

/// The axes that a reduction or a scan runs over.
Axes bound_axes(const Nest& nest);

/// Makes one axis of each two that every index treats as one.
void merge_axes(Nest& nest);

Schedule schedule(Nest& nest);

}  // namespace sinter::plan
