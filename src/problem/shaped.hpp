// A problem as the planner sees it: with Shapes for layouts.
#pragma once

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
  /// All in constants.
  explicit Shaped(const Problem& problem);
  /// With `numbers` in the place of its own.
  Shaped(const Problem& problem, const Sizes& numbers);
  Shaped(const Shaped&) = delete;
  Shaped& operator=(const Shaped&) = delete;

 private:
  runtime::PooledVector<Shape> shapes_;
};

}  // namespace sinter::problem
