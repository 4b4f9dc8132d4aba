// Writing without a walk of the graph: the source's steps find a ready kernel.
#pragma once

#include <span>

#include "fuse/plan_cache.hpp"
#include "graph/write/temporaries.hpp"

namespace sinter::graph {

/// Returns whether it has done the write. Only writes that have passed all checks are remembered,
/// so it needs none. A source that lives on must have no pending leaves.
bool write_by_shortcut(Body& destination, std::span<const Step> steps, Fate fate);

/// The same for a write that has passed its checks, and differs from an earlier one only in sizes
/// and strides. It asks for a plan, but still makes no walk.
bool write_by_pattern(Body& destination, std::span<const Step> source, Fate fate);

/// Notes how a write was done in which all pending nodes ended, if that was one kernel.
void remember_shortcut(const problem::Problem& problem, const fuse::FoundPlan& found);

}  // namespace sinter::graph
