// Writing an expression of evaluated tensors without a graph: its steps find a ready plan.
#pragma once

#include <memory>

#include "graph/access.hpp"
#include "plan/plan.hpp"

namespace sinter::graph {

class Shortcut {
 public:
  /// Returns whether it has done the write. Only writes that have passed all checks are remembered,
  /// so it needs none.
  bool write(Body& destination, const TensorOrScalar& source);

  /// After `write` has failed and the graph has done the write with `plan`, while the source's
  /// leaves are still alive.
  void remember(const std::shared_ptr<const plan::Plan>& plan) const;

 private:
  bool write(Body& destination, std::span<const Step> steps, bool tokens_expire);

  // The destination, then each step: a code, and a layout with the argument in its top byte.
  uint64_t key_[2 + 2 * detail::kMaxSteps];
  int size_ = 0;
  uint64_t hash_ = 0;
};

}  // namespace sinter::graph
