// Running the plan of a walk.
#pragma once

#include "fuse/plan.hpp"
#include "graph/evaluate/walk.hpp"

namespace sinter::graph {

/// Runs the kernels and gives the nodes that are stored and still needed their memory. The
/// arguments of Destinations must be set. Returns the fault that kept them from being written, if
/// any.
std::exception_ptr run(Walk& walk, const fuse::Plan& plan);

}  // namespace sinter::graph
