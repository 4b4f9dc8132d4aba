// Which nodes of a walk outlive its run, and which of those it stores.
#pragma once

#include "graph/evaluate/walk.hpp"

namespace sinter::graph {

/// Makes a result of the storage, if it was pending. Like the next, it returns false if the walk is
/// blocked.
bool ask_for(Walk& walk, const Storage& storage);

/// Asks for the other results of the walk's scans that are still held: their last states, and their
/// outputs too if the steps have run before. So no scan runs more than twice.
bool add_siblings(Walk& walk);

/// Call on each node, from the last to the first, once its `outside` and `survives` are final.
/// Unless it `gets_new_value`, a survivor stays pending and so keeps its operands alive.
void pass_survival_down(Walk& walk, int node, bool gets_new_value);

/// Sets the node's `outside` and `survives`, and has it kept if it is very costly or has been
/// computed before.
void judge(Walk& walk, int node);

/// Call before overwriting what nodes read that do not survive. Another thread could still find one
/// in the list of summaries; this takes them off it, and returns false if one has been found.
bool put_dying_out_of_reach(Walk& walk);

}  // namespace sinter::graph
