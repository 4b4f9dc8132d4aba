// Finding the cells of a problem: each recurrence with all that is computed in its steps.
//
// A recurrence is one kernel if its sequences are independent and each step of one is small. The
// dimensions that tell the sequences apart become the kernel's parallel axes (fuse/sequences.hpp),
// and all others are unrolled, so that each element of a state is a variable. *Followers* then join
// the cell: maps of its results, and their reductions over the steps. What feeds it is fused by the
// partition, as for any kernel. Every other recurrence is replayed (fuse/replay.hpp).
#pragma once

#include "problem/shaped.hpp"

namespace sinter::fuse {

/// Fills in the problem's `cells` and their notes. A replayed cell's States become Maps.
void find_cells(problem::Shaped& problem);

}  // namespace sinter::fuse
