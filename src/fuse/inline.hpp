// Writes a node's recipe as terms of a draft.
#pragma once

#include "fuse/draft.hpp"
#include "fuse/estimate.hpp"

namespace sinter::fuse {

/// Returns the term of the node's element, which takes the place of the copy's loads. What the node
/// reads of pending nodes becomes new uses. For a Scatter that is the element before any update.
int inline_copy(const Shaped& problem, int node, const Estimate& estimate, const Copy& copy,
                Draft& draft);

/// Makes the updates of a Scatter the output of `draft`, which is new and goes over its values.
void inline_updates(const Shaped& problem, int node, const Estimate& estimate, Draft& draft);

}  // namespace sinter::fuse
