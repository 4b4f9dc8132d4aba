// Writes a cell that is one kernel as the terms of a draft.
#pragma once

#include <span>

#include "fuse/draft.hpp"
#include "fuse/estimate.hpp"

namespace sinter::fuse {

/// `draft` is new, and goes over the cell's domain. It comes to store the members that
/// `draft.group.stored` names. What they read from outside the cell is left as its uses.
void inline_cell(const Shaped& problem, std::span<const Estimate> estimates,
                 const Shaped::Cell& cell, Draft& draft);

}  // namespace sinter::fuse
