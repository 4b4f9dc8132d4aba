// The limits of a pending graph. They depend on its structure, so a loop is cut at the same places
// each time and meets the same few kernels.
#pragma once

#include "graph/storage/node.hpp"

namespace sinter::graph {

inline constexpr int kMaxWeight = 256, kMaxDepth = 64, kMaxInputs = 32;
/// A graph may keep this much memory alive by itself, or four times what evaluating it would take.
inline constexpr double kMaxOrphanedBytes = 64 << 20;

inline bool may_be_over_budget(const Load& load) {
  return load.depth > 1 && (load.weight > kMaxWeight || load.depth > kMaxDepth ||
                            load.inputs > kMaxInputs || load.input_bytes > kMaxOrphanedBytes);
}

/// Counts exactly, evaluates the node's operands until it fits, and returns what is left.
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
    weight_ += node->load.weight;
    return ++results_ == 1 || (results_ <= kMaxResults && weight_ <= 2 * kMaxWeight);
  }

 private:
  static constexpr int kMaxResults = 16;
  int weight_ = 0, results_ = 0;
};

}  // namespace sinter::graph
