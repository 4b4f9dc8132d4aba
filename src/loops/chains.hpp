// Reductions without loops: chains of Pair terms, in the order that the loops would have.
#pragma once

#include <span>

#include "loops/dataflow.hpp"

namespace sinter::loops {

/// The total of one run of `terms`, converted to `dtype`.
int chain_of(Dataflow& flow, std::span<const int> terms, kernel::Combine combine,
             Traversal traversal, DType dtype);

}  // namespace sinter::loops
