// Procedures as tasks of a plan. Each is opaque: it finds its operands in memory, and leaves its
// result there.
#pragma once

#include "problem/shaped.hpp"
#include "procedure/procedure.hpp"

namespace sinter::fuse {

using problem::Shaped;

void set_procedures_apart(Shaped& problem);

/// Its numbers follow those of the problem, so it must not move.
void write_call(const Shaped& problem, int node, procedure::Call& call);

/// An estimate for the part of the node that has these sizes.
double procedure_time(const Shaped& problem, int node, const problem::Sizes& sizes);

}  // namespace sinter::fuse
