// Writing without a walk of the graph: the source's steps find a ready kernel.
#pragma once

#include <memory>
#include <span>

#include "fuse/plan.hpp"
#include "graph/storage/node.hpp"

namespace sinter::graph {

/// What becomes of a write's source.
enum class Fate {
  LivesOn,
  ExpressionEnds,  ///< and its tokens with it
  TensorEnds,      ///< its one step has no counted token
};

/// Returns whether it has done the write. Only writes that have passed all checks are remembered,
/// so it needs none. A source that lives on must have no pending leaves.
bool write_by_shortcut(Body& destination, std::span<const Step> steps, Fate fate);

/// Notes how the graph has done a write in which all pending nodes ended, if that was one kernel.
void remember_shortcut(const problem::Problem& problem,
                       const std::shared_ptr<const fuse::Plan>& plan);

}  // namespace sinter::graph
