// What lookups and scatters share, and the part of `t.index({...})` that tensors do.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "graph/graph.hpp"
#include "runtime/allocator.hpp"
#include "tensor/indexing.hpp"

namespace sinter::detail {

using Coordinates = runtime::PooledVector<graph::Coordinate>;

/// `index` picks along `dim`, and the other dimensions stay as they are.
Coordinates coordinates_along(size_t rank, size_t dim, Tensor index);

/// Whether `sizes` has as many dimensions as `room`, and is larger in none but `except`.
bool fits_within(const IntList& sizes, const IntList& room, std::optional<size_t> except = {});

/// For an index that has elements: throws if the dimension that it picks along has none.
void check_indexable(const char* op, int64_t size, size_t dim);
/// For the ops in which PyTorch takes no Int32 indices.
void check_int64(const char* op, const TensorLike& index);

/// As `apply_basic_indices`, and checks the tensors. As in PyTorch, an integer tensor of zero
/// dimensions counts as the number that it holds.
BasicIndexing apply_indices(const char* op, const TensorLike& source,
                            std::span<const TensorIndex> items);

/// A copy of the elements that the tensors pick. There is at least one tensor.
Tensor read_indexed(const BasicIndexing& indexing);

/// Whether the only tensor is a mask.
bool has_lone_mask(const BasicIndexing& indexing);

/// Where the elements that some index tensors pick out of a view go in the result.
///
/// The indices broadcast together. Their dimensions take the place of the indexed ones if those are
/// adjacent, and else come first.
struct Selection {
  /// Evaluates the masks.
  Selection(const char* op, const BasicIndexing& indexing);

  /// Of the view, for each element of the result.
  Coordinates coordinates() const;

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
