// The order of a nest's parallel loops, and which of them runs in vectors.
#pragma once

#include "loops/nest.hpp"

namespace sinter::loops {

/// An access that goes through a tile in scratch (runtime::StagedOperand).
struct StagedAccess {
  int access;  ///< a Load term, or the place of an output
  bool writes = false;
  int lanes;           ///< the axis along which the tile is contiguous
  int across = -1;     ///< the one along which the memory is, if any
  bool whole = false;  ///< the tile has room for all of `lanes`
};

struct Schedule {
  List<int> outer;   ///< looped over by the runtime, outermost first
  int row;           ///< the program's outermost loop; it may have been added, with extent 1
  List<int> inner;   ///< the program's other parallel loops
  int vector = -1;   ///< the one among `inner` that is a vector loop
  int columns = -1;  ///< the one among `inner` that threads can share
  List<StagedAccess> staged;
  int few_lanes = 0;  ///< if not 0, the states of about this many lanes stay in registers
  Size strip = 0;     ///< if not 0, the vector loop goes around this many rows at a time

  bool stages_load(int load) const {
    return std::ranges::any_of(
        staged, [&](const StagedAccess& s) { return !s.writes && s.access == load; });
  }

  /// Whether values can be kept for each lane of the vector loop.
  bool has_tiles() const { return columns >= 0 && columns == inner[0] && columns == vector; }
};

/// It also settles how the nest's reductions traverse their terms.
Schedule schedule(Nest& nest);

/// The axes of all vector loops, those of reductions too.
Axes vector_axes(const Nest& nest, const Schedule& schedule);

}  // namespace sinter::loops
