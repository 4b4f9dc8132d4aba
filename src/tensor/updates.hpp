// What the scatters share: any Reduction in any dtype, out of the few that the graph has.
#pragma once

#include <optional>
#include <sinter/scatter.hpp>

#include "graph/graph.hpp"
#include "tensor/index_tensors.hpp"

namespace sinter::detail {

/// A scatter whose arguments have been checked. The fields are those of `graph::Updates`.
struct Updates {
  const char* op;
  /// Of the base's dtype. Terms that a half type accumulates may be Float32.
  Tensor values;
  /// A base of no dimensions counts as a vector.
  Coordinates coordinates;
  std::optional<Reduction> reduce{};  ///< without one, the last value wins
  bool include_self = true;
  bool wrap = false;
};

/// `base` with the updates, in `layout`.
Tensor updated(const Tensor& base, const Updates& updates, LayoutRef layout);
/// The same in place. Its work does not grow with the destination.
void update(const Tensor& destination, const Updates& updates);

/// Throws unless `values` has the destination's dtype.
void check_same_dtype(const char* op, const TensorLike& values, DType dtype);

}  // namespace sinter::detail
