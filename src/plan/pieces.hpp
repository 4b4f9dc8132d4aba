// Reshapes a group's iteration space until it suits what is read: an axis is split where a view
// merged dimensions, unrolled if it counts interleaved channels, and cut at a concatenation's
// seams.
#pragma once

#include <vector>

#include "plan/dataflow.hpp"

#include "plan/group.hpp"

namespace sinter::plan {

struct Pieces {
  std::vector<Nest> nests;      ///< together they compute each element once
  std::vector<double> repeats;  ///< as in Lowered
};

Pieces lower_in_pieces(Group& group);

}  // namespace sinter::plan
