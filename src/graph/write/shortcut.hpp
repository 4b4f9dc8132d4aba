// Writing an expression of evaluated tensors without a graph: its steps find a ready kernel.
#pragma once

#include <memory>
#include <span>

#include "fuse/plan.hpp"
#include "graph/storage/node.hpp"

namespace sinter::graph {

/// Returns whether it has done the write. Only writes that have passed all checks are remembered,
/// so it needs none.
bool write_by_shortcut(Body& destination, std::span<const Step> steps, bool tokens_expire);

/// Notes how the graph has done a write whose problem is one node over evaluated inputs.
void remember_shortcut(const problem::Problem& problem, std::shared_ptr<const fuse::Plan> plan);

}  // namespace sinter::graph
