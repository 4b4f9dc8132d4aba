// The order of a nest's parallel loops, and which of them runs in vectors.
#pragma once

#include <vector>

#include "plan/dataflow.hpp"
#include "plan/form.hpp"

namespace sinter::plan {

/// An access that goes through a tile (runtime::Pass::Staged).
struct Staged {
  int access;  ///< a Load term, or the place of an output
  bool writes = false;
  int lanes;           ///< the axis along which the tile is contiguous
  int across = -1;     ///< the one along which the memory is, if any
  bool whole = false;  ///< the tile has room for all of `lanes`
};

struct Schedule {
  std::vector<int> outer;  ///< looped over by the runtime, outermost first
  int row;                 ///< the program's outermost loop; it may have been added, with extent 1
  std::vector<int> inner;  ///< the program's other parallel loops
  int vector = -1;         ///< the one among `inner` that is a vector loop
  bool splits_columns = false;
  std::vector<Staged> staged;
  bool keeps_tiles = false;  ///< whether values may be kept for each lane of the vector loop
};

/// The axes that a reduction or a scan runs over.
Axes bound_axes(const Nest& nest);

/// Makes one axis of each two that every index treats as one.
void merge_axes(Nest& nest);

Schedule schedule(Nest& nest, Form form);

/// The axes of all vector loops, those of reductions too.
Axes vector_axes(const Nest& nest, const Schedule& schedule);

}  // namespace sinter::plan
