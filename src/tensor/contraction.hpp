// The one sum of products under `matmul`, `einsum`, `linear` and the convolutions.
#pragma once

#include <cstdint>
#include <sinter/reductions.hpp>

#include "rules/layout.hpp"

namespace sinter::detail {

/// Throws unless the two factors have one dtype, which is not Bool.
DType dtype_of_factors(const char* op, const TensorLike& a, const TensorLike& b);

/// The sum of `a * b` over the dimensions whose bits are set in `dims`. Call it within `compose`.
///
/// The factors have elements, one dtype and one rank, and may be any views, overlapping ones too.
/// They have equal sizes in `dims`, and broadcast in the others. Terms are added in the row-major
/// order of `dims`, which is quickest if it is the order of the factors' memory.
///
/// `layout` is the result's. It is dense, and has size 1 in `dims`. The result has the factors'
/// dtype, but Float32 for a half type, so that a bias can be added before it is rounded.
Tensor contract(const char* op, Tensor a, Tensor b, uint64_t dims, LayoutRef layout,
                MatmulMode mode = MatmulMode::Reproducible);

/// What `contract` does with factors of equal sizes: a plain sum, whose result is row-major.
Tensor sum_of_products(TensorArg a, TensorArg b, uint64_t dims);

}  // namespace sinter::detail
