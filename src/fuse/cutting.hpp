// Choosing the bands of a pipeline.
#pragma once

#include "fuse/slicing.hpp"

namespace sinter::fuse {

/// The cut that gains most by keeping nodes in the cache, if any does.
std::optional<Cut> best_cut(const Shaped& problem, const Usage& usage, int root);

}  // namespace sinter::fuse
