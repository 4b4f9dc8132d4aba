// Letting register tiles read past a copy or a conversion, to the tensor that it is made from.
#pragma once

#include "problem/shaped.hpp"

namespace sinter::fuse {

/// For an opaque contraction. Where a factor is a reshaped copy, the node gets the dimensions that
/// the reshape has merged. Its elements and the order of its terms stay as they are.
void read_originals(problem::Shaped& problem, int node);

}  // namespace sinter::fuse
