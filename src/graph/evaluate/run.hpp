// Running the plan of a walk, and deciding what to keep of it.
#pragma once

#include "fuse/plan.hpp"
#include "graph/evaluate/walk.hpp"

namespace sinter::graph {

/// Call on each node, from the last to the first, once its `outside` and `survives` are final.
/// Unless it `gets_new_value`, a survivor stays pending and so keeps its operands alive.
void pass_survival_down(Walk& walk, int node, bool gets_new_value);

/// Sets the node's `outside` and `survives`, and has it kept if this is not its first computation.
void judge(Walk& walk, int node);

/// Call before overwriting what nodes read that do not survive. Another thread could still find one
/// in the list of summaries; this takes them off it, and returns false if one has been found.
bool put_dying_out_of_reach(Walk& walk);

/// Runs the kernels and gives the nodes that are stored and still needed their memory. The
/// arguments of Destinations must be set. Returns the fault that kept them from being written, if
/// any.
std::exception_ptr run(Walk& walk, const fuse::Plan& plan);

}  // namespace sinter::graph
