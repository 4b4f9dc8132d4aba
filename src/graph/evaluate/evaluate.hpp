#pragma once

#include <span>

#include "graph/storage/storage.hpp"

namespace sinter::graph {

class Walk;

/// Has `walk` visit and claim the roots, and decides what else it keeps. False if it is blocked.
bool pose_problem(Walk& walk, std::span<Storage* const> roots);

/// Computes those that are pending, in shared kernels. A fault is kept with its result, not thrown.
void evaluate(std::span<Storage* const> roots);

inline void evaluate(Storage& root) {
  Storage* const only = &root;
  if (root.is_pending()) evaluate({&only, 1});
}

/// As the user's own request: it throws the result's fault.
inline void evaluate_or_throw(Storage& root) {
  evaluate(root);
  if (root.fault) std::rethrow_exception(root.fault);
}

}  // namespace sinter::graph
