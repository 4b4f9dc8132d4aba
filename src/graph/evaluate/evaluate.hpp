#pragma once

#include <span>

#include "fuse/plan_cache.hpp"
#include "graph/evaluate/cuts.hpp"
#include "graph/storage/trace.hpp"

namespace sinter::graph {

/// Has `walk` visit and claim the roots, and decides what else it keeps. False if it is blocked.
bool pose_problem(Walk& walk, std::span<Storage* const> roots);

/// The ways in which a graph may be evaluated piece by piece.
enum class Cutting : uint8_t { None, IntoNodes, Any };

/// The plan for the walk's problem, or else none and the `pieces` to evaluate first.
fuse::FoundPlan plan_or_cut(Walk& walk, Cutting allowed, Pieces& pieces);

/// Not during a Flight, like all that follow.
void evaluate(Pieces pieces);

/// Computes those that are pending and not open, in shared kernels. A fault is kept with its
/// result, not thrown.
void evaluate(std::span<Storage* const> roots);

inline void evaluate(Storage& root) {
  Storage* const only = &root;
  if (root.is_pending()) evaluate({&only, 1});
}

/// As the user's own request: it throws the result's fault.
inline void evaluate_or_throw(Storage& root) {
  if (root.is_open) [[unlikely]]
    fail_to_read_open();
  evaluate(root);
  if (root.fault) std::rethrow_exception(root.fault);
}

/// For `eval`, which in the body of a scan has nothing to do.
inline void evaluate_if_possible(Storage& root) {
  if (!root.is_open || !Trace::innermost) evaluate_or_throw(root);
}

}  // namespace sinter::graph
