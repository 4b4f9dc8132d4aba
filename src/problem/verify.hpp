// Whether a problem that did not come from the graph is one that the planner can take.
#pragma once

#include "problem/problem.hpp"

namespace sinter::problem {

/// Throws ValueError, naming the node or the read and the rule that it breaks. It trusts only that
/// enums are in range, that arities are the ops' own, and that each node's steps exist.
void verify(const Problem& problem);

/// Whether the layouts and offsets suit each other, in a problem that passed `verify` with others.
bool has_sound_layouts(const Problem& problem);

}  // namespace sinter::problem
