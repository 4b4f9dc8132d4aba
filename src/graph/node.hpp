// A pending value: a recipe and its steps, whose leaves hold tokens.
#pragma once

#include <span>

#include "graph/tokens.hpp"
#include "plan/problem.hpp"

namespace sinter::graph {

using detail::Op;
using detail::Step;

/// What a node and all that is pending under it amount to. What is shared may be counted twice.
struct Load {
  int weight = 0;  ///< ops, with more for those that can fault
  int depth = 0;
  int inputs = 0;
  double input_bytes = 0;
  double source_elements = 0;  ///< in its inputs, and in the lazy factories that it starts from
};

/// Immutable once it is shared.
struct Node : Counted {
  plan::Recipe recipe;
  LayoutRef layout;  ///< dense
  const char* op;
  int step_count = 0, capacity = 0;
  Load load;
  bool reads_exposed = false;
  bool can_fault = false;
  mutable const Node* next_dead = nullptr;

  std::span<const Step> steps() const {
    return {reinterpret_cast<const Step*>(this + 1), static_cast<size_t>(step_count)};
  }
  int64_t bytes() const { return bytes_of(*layout, recipe.dtype); }
  /// Whether a broadcast has made it far larger than what it is computed from.
  bool is_oversized() const;
};

using NodeRef = Ref<const Node>;

/// The node's share of `Load::weight`.
int own_weight(const Node& node);

/// Puts a node together. It owns the tokens of the steps that it is given.
class NodeMaker {
 public:
  NodeMaker(const char* op, const plan::Recipe& recipe, LayoutRef layout, int capacity);

  /// Where the next steps go; `added` then says how many were put there.
  Step* room() { return reinterpret_cast<Step*>(node_ + 1) + node_->step_count; }
  void added(int count) { node_->step_count += count; }
  void add_leaf(Body& body);

  /// Evaluates what is pending under it if that has outgrown the budget, so not while InFlight.
  NodeRef finish();
  NodeRef finish_without_budget();

 private:
  Node* node_;
  NodeRef owner_;
};

inline Step leaf_step(Token token) {
  return {{.op = Op::leaf, .arity = 0, .dtype = token.body->dtype, .takes = {}, .can_fault = false},
          {token}};
}

}  // namespace sinter::graph
