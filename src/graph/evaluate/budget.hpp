// The limits of a pending graph.
#pragma once

#include "graph/storage/node.hpp"

namespace sinter::graph {

inline constexpr int64_t kMaxWeight = 256, kMaxDepth = 64, kMaxInputs = 32;
/// The body of a scan, which cannot be cut, has a limit of its own.
inline constexpr int64_t kMaxBodyWeight = 2048;

inline bool may_be_over_budget(const Load& load) {
  return load.depth > 1 && (load.weight.count > kMaxWeight || load.depth > kMaxDepth ||
                            load.inputs.count > kMaxInputs);
}

/// Counts exactly, evaluates the oldest of the graph until it fits, and returns what is left.
Load keep_within_budget(const NodeRef& node);

/// Evaluates what is pending under the node if that has outgrown the budget, so not during a
/// Flight.
inline NodeRef finish_within_budget(NodeMaker& maker) {
  NodeRef node = maker.finish();
  if (may_be_over_budget(node->load)) maker.correct(keep_within_budget(node));
  return node;
}

/// Counts the results that are planned together.
class Batch {
 public:
  /// The first always fits, and so does a null `node`.
  bool admits(const NodeRef& node) {
    if (!node) return true;
    weight_.join(node->load.weight);
    return ++results_ == 1 || (results_ <= kMaxResults && weight_.count <= 2 * kMaxWeight);
  }

 private:
  static constexpr int kMaxResults = 16;
  Tally weight_;
  int results_ = 0;
};

}  // namespace sinter::graph
