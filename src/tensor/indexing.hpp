// The part of `t.index({...})` that is a view.
#pragma once

#include <sinter/index.hpp>
#include <span>
#include <vector>

namespace sinter::detail {

/// An index tensor, and the dimension of the view that it indexes. A mask (Bool or UInt8) indexes
/// as many dimensions from there on as it has itself.
struct PlacedIndex {
  size_t dim;
  Tensor index;
};

struct BasicIndexing {
  View view;
  std::vector<PlacedIndex> tensors;  ///< in the order of their dimensions
  /// For each dimension of the view up to the last item's, the source's, which errors name.
  IntList source_dims;
};

/// Applies the integers, slices, None and Ellipsis among `items`, and leaves whole the dimensions
/// that tensors index. For a mask of zero dimensions it inserts one of size 1, and reports the mask
/// with the sizes {1}. Neither the dtypes nor the sizes of the tensors are checked.
BasicIndexing apply_basic_indices(const char* op, const TensorLike& source,
                                  std::span<const TensorIndex> items);

/// As in Python's `t[...] = values`, leading dimensions of size 1 beyond `rank` are no obstacle.
Tensor without_leading_ones(Tensor values, size_t rank);

}  // namespace sinter::detail
