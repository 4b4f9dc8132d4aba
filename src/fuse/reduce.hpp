// Writes a Reduce node as terms of a draft.
#pragma once

#include "fuse/draft.hpp"
#include "fuse/estimate.hpp"

namespace sinter::fuse {

/// An ordered draft gets no loops but that of its steps, and so has the other phases unrolled.
int inline_reduction(const Shaped& problem, int node, const Estimate& estimate, const Copy& copy,
                     Draft& draft);

}  // namespace sinter::fuse
