// The form in which `einsum`, its relatives and the layers ask for a contraction.
#pragma once

#include <cstddef>
#include <sinter/tensor.hpp>
#include <span>

namespace sinter::detail {

/// The sizes before the last `count`.
inline IntList leading_sizes(const TensorLike& x, size_t count) {
  const SharedInts sizes = x.sizes();
  return std::span(sizes.data(), sizes.size() - count);
}

/// The sums of `a * b` over the last `count` dimensions, in which their sizes are equal. The other
/// dimensions broadcast, and make up the row-major result. The factors have one dtype, and may be
/// empty. A half type gives Float32. Call it within `compose`.
Tensor inner_products(const char* op, const Tensor& a, const Tensor& b, size_t count);

/// The same for each row of `a`, which is [..., m, k], with each row of `b`, which is [..., n, k].
/// The result is [..., m, n].
Tensor rows_times_rows(const char* op, const Tensor& a, const Tensor& b);

}  // namespace sinter::detail
