// Reshapes a nest's iteration space until it suits what is read: an axis is unrolled if it counts
// interleaved channels, and cut at a concatenation's seams.
#pragma once

#include <vector>

#include "loops/nest.hpp"

namespace sinter::loops {

/// Nests that together store each element once. The axes `to_unroll` are unrolled in any case.
std::vector<Nest> pieces_of(const Nest& nest, Axes to_unroll);

}  // namespace sinter::loops
