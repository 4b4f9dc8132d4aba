// A layout as the planner sees it: in Sizes.
#pragma once

#include "problem/size.hpp"
#include "rules/layout.hpp"

namespace sinter::problem {

/// It has elements.
struct Shape {
  Shape(Sizes own_sizes, Sizes own_strides);
  /// All in constants.
  explicit Shape(const Layout& layout);

  Sizes sizes, strides;
  Size numel = 1;
  Size lowest, highest;  ///< the extreme element offsets
  /// The dimensions that are longer than 1, by their strides. A broadcast one counts as outermost.
  IntList innermost_first;

  size_t rank() const { return sizes.size(); }
  IntList outermost_first() const;
  /// 0 for a size of 1, along which it may be broadcast.
  Size stride_along(size_t dim) const { return sizes[dim] == 1 ? Size() : strides[dim]; }
  /// Whether elements come back, as those under windows do. This leaves no guard.
  bool overlaps() const;
};

}  // namespace sinter::problem
