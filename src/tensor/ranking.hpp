// What the ops that put elements in order share. Each has made its LibraryCall by now.
#pragma once

#include <sinter/tensor.hpp>

#include "sort/rank.hpp"

namespace sinter::detail {

/// The size of `dim`, which may be negative. A tensor of zero dimensions counts as one of size 1.
int64_t length_along(const char* op, const TensorLike& x, int64_t dim);

/// What `rank_along` gives; the other is not defined.
enum class Wanted { Values, Indices, Both };

/// What a stable sort along `dim` would put at `places`. The results are dense in some order, and
/// have the sizes of `x` except along `dim`.
ValuesAndIndices rank_along(const char* op, Tensor x, int64_t dim, sorting::Order order,
                            const sorting::Places& places, Wanted wanted);

/// The same for all places, in ascending order.
ValuesAndIndices sort_vector(const char* op, Tensor x, Wanted wanted);

/// `searchsorted` for row-major `values` whose sizes fit, and whose dtype is the common one.
Tensor search_rows(const char* op, Tensor sorted, const Tensor& values, bool goes_after_equals);

}  // namespace sinter::detail
