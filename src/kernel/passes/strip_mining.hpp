// Strip mining: a VectorLoop becomes a Loop over strips of its lanes, around a VectorLoop over one
// strip. That bounds the arrays that fission and interchange need.
#pragma once

#include "kernel/analysis/loops.hpp"

namespace sinter::kernel {

/// Not if the VectorLoop accumulates, as its accumulators would not last from strip to strip.
bool can_strip_mine(const IndexedProgram& program, Id loop);

struct StripMined {
  Program program;
  Id loop;  ///< the VectorLoop's new place; its body has moved by as much
};

/// Each strip but the last has `lanes` lanes.
StripMined strip_mine(const Program& program, Id loop, int lanes);

}  // namespace sinter::kernel
