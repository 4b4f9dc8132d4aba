// A problem as the planner sees it: with Shapes for layouts.
#pragma once

#include <forward_list>
#include <memory>

#include "problem/problem.hpp"
#include "problem/shape.hpp"

namespace sinter::problem {

/// Calls `visit(number, is_extent)` with each size, stride and offset: the problem's *numbers*.
/// All else about it, the ranks included, is its *structure*.
template <class Visit>
void for_each_number(const Problem& problem, Visit visit) {
  const auto visit_layout = [&](const Layout& layout) {
    for (const int64_t size : layout.sizes) visit(size, true);
    for (const int64_t stride : layout.strides) visit(stride, false);
  };
  for (const Node& node : problem.nodes) visit_layout(*node.layout);
  for (const Read& read : problem.reads) {
    visit_layout(*read.layout);
    visit(read.offset, false);
  }
}

class Shaped : public BasicProblem<Shape, Size> {
 public:
  Shaped() = default;
  /// All in constants.
  explicit Shaped(const Problem& problem);
  /// With `numbers` in the place of its own.
  Shaped(const Problem& problem, const Sizes& numbers);
  Shaped(const Shaped&) = delete;
  Shaped& operator=(const Shaped&) = delete;

  /// A copy that shares the shapes of `other`, which must outlive it.
  static std::unique_ptr<Shaped> view_of(const Shaped& other);
  /// The shape lives as long as the problem.
  const Shape* hold(Shape shape) { return &more_shapes_.emplace_front(std::move(shape)); }

  /// The nodes that are computed together with a Recurrence (fuse/cells.hpp).
  struct Cell {
    struct Member {
      int node;
      IntList axes{};  ///< for each dimension, the one of `domain` that it follows; or -1
    };

    int recurrence;
    /// The sizes of the independent sequences, and last their steps. Null if there is no kernel for
    /// the whole cell, which is then replayed.
    const Shape* domain = nullptr;
    runtime::PooledVector<Member> members{};  ///< in order, and only those that are needed
    int place = 0;                            ///< the node that it runs in the place of
  };
  std::vector<Cell> cells;

  /// What the planner knows of a node beyond its recipe.
  struct Notes {
    bool is_opaque = false;  ///< it is a task of its own, whose operands are stored
    int16_t cell = -1;       ///< the one that computes it, if it is needed at all
    int16_t steps_dim = -1;  ///< of a Reduce in a cell: the dimension that counts the steps
    /// Of a procedure in a band: the argument that says how many cores come before its own.
    int16_t cores_before = 0;
    /// In a band, the operand of the whole reduction, which fixes the order of its terms; or the
    /// whole result of a procedure, in which an error names a place.
    const Shape* whole = nullptr;
  };
  runtime::PooledVector<Notes> notes;

 private:
  runtime::PooledVector<Shape> shapes_;
  std::forward_list<Shape> more_shapes_;
};

}  // namespace sinter::problem
