// The part of `t.index({...})` that tensors do, for reading and for writing.
#pragma once

#include <span>
#include <vector>

#include "tensor/indexing.hpp"

namespace sinter::detail {

/// As `apply_basic_indices`, and checks the tensors. As in PyTorch, an integer tensor of zero
/// dimensions counts as the number that it holds.
BasicIndexing apply_indices(const char* op, const TensorLike& source,
                            std::span<const TensorIndex> items);

/// A copy of the elements that the tensors pick. There is at least one tensor.
Tensor read_indexed(const BasicIndexing& indexing);

bool is_mask(const Tensor& index);

/// Where the elements that some index tensors pick out of a view go in the result.
///
/// The indices broadcast together. Their dimensions take the place of the indexed ones if those are
/// adjacent, and else come first.
struct Selection {
  /// Evaluates the masks. There is at least one tensor.
  Selection(const char* op, const BasicIndexing& indexing);

  std::vector<PlacedIndex> indices;  ///< integers, expanded to `index_sizes`; one dimension each
  IntList index_sizes;
  IntList source_dims;  ///< as in BasicIndexing
  IntList whole_dims;   ///< those of the view that are not indexed
  size_t place = 0;     ///< how many of them come before the indices' dimensions
  IntList sizes;        ///< the result's

  size_t result_dim(size_t whole) const {
    return whole < place ? whole : whole + index_sizes.size();
  }
};

}  // namespace sinter::detail
