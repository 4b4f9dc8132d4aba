// The rules for the nodes of problem/recurrence.hpp, which verify.cpp applies.
#pragma once

#include "problem/problem.hpp"

namespace sinter::problem {

/// The rule that is broken, or null.
using Flaw = const char*;

/// For a node of one of those kinds, whose steps are sound leaves.
Flaw flaw_of_recurring(const Problem& problem, int node);

/// Whether its sizes follow from those of its operands.
bool recurring_sizes_follow(const Problem& problem, int node);

/// Whether each open node is in the body of just one recurrence, whose steps its items have.
bool are_bodies_sound(const Problem& problem);

}  // namespace sinter::problem
