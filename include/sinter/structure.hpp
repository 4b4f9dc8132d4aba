// Ops that move elements about. Each returns a new tensor, never a view.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "tensor.hpp"

namespace sinter {

// Joining and rearranging. These are lazy, and fuse with their neighbours.

/// Joins tensors along a dimension that they have. Their dtypes are promoted. Temporaries in a
/// list that is written in the call are taken over; a named list is only read.
SINTER_API Tensor cat(std::initializer_list<TensorArg>&& tensors, int64_t dim = 0);
SINTER_API Tensor cat(std::span<const TensorArg> tensors, int64_t dim = 0);
SINTER_API Tensor cat(const std::vector<Tensor>& tensors, int64_t dim = 0);
/// Joins tensors of equal sizes along a new dimension.
SINTER_API Tensor stack(std::initializer_list<TensorArg>&& tensors, int64_t dim = 0);
SINTER_API Tensor stack(std::span<const TensorArg> tensors, int64_t dim = 0);
SINTER_API Tensor stack(const std::vector<Tensor>& tensors, int64_t dim = 0);

SINTER_API Tensor flip(TensorArg x, const IntList& dims);
/// Without `dims`, rolls the elements in row-major order.
SINTER_API Tensor roll(TensorArg x, const IntList& shifts, const IntList& dims = {});
/// `pads` holds a (before, after) pair for the last dimension, then for the one before it, and so
/// on. A negative amount crops.
SINTER_API Tensor pad(TensorArg x, const IntList& pads, Scalar value = 0);
SINTER_API Tensor pad(TensorArg x, const IntList& pads, PadMode mode);
/// Tiles `x`, `counts[d]` times along each dimension.
SINTER_API Tensor repeat(TensorArg x, const IntList& counts);
/// Each element less the one before it, `n` times over.
SINTER_API Tensor diff(TensorArg x, int64_t n = 1, int64_t dim = -1);
/// Keeps what is on and below, or on and above, a diagonal of the last two dimensions.
SINTER_API Tensor tril(TensorArg x, int64_t diagonal = 0);
SINTER_API Tensor triu(TensorArg x, int64_t diagonal = 0);

/// Views of the vectors, the first varying along dimension 0, and so on ("ij" indexing).
SINTER_API std::vector<Tensor> meshgrid(const std::vector<Tensor>& vectors);

// Lookups. These fuse too, so an index out of range throws when the result is evaluated.

/// The slices along `dim` that the vector `index` names.
SINTER_API Tensor index_select(TensorArg x, int64_t dim, TensorArg index);
/// For `dim` 1, `result[i][j] = x[i][index[i][j]]`.
SINTER_API Tensor gather(TensorArg x, int64_t dim, TensorArg index);
/// Elements by their place in row-major order; a negative index counts from the end.
SINTER_API Tensor take(TensorArg x, TensorArg index);

// Selecting and sorting. These evaluate their inputs.

/// The elements where `mask` holds, as a vector. The two broadcast.
SINTER_API Tensor masked_select(TensorArg x, TensorArg mask);
/// One row of coordinates for each element that is not zero.
SINTER_API Tensor nonzero(TensorArg x);

/// Stable, and a NaN is larger than every number.
SINTER_API ValuesAndIndices sort(TensorArg x, int64_t dim = -1, bool descending = false);
SINTER_API Tensor argsort(TensorArg x, int64_t dim = -1, bool descending = false);
/// The first `k` of what `sort` would give; in any order if not `sorted`.
SINTER_API ValuesAndIndices topk(TensorArg x, int64_t k, int64_t dim = -1, bool largest = true,
                                 bool sorted = true);

enum class Side { Left, Right };

/// Where each value would go in the ascending last dimension of `sorted`: to the given side of the
/// elements that equal it. `sorted` is a vector, or has the leading sizes of `values`.
SINTER_API Tensor searchsorted(TensorArg sorted, TensorOrScalar values, Side side = Side::Left);

}  // namespace sinter
