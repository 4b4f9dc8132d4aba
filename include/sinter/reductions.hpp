// Reductions, running totals and matrix products.
//
// `dims` is a list or one integer, and `{}` means all. All but `matmul` and complex products are
// lazy, and fuse with what feeds them and with what consumes them row by row.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "tensor.hpp"

namespace sinter {

/// Bool and integers give Int64, as they do in `prod`, `cumsum` and `cumprod`.
SINTER_API Tensor sum(TensorArg x, const IntList& dims = {}, bool keepdim = false);
SINTER_API Tensor prod(TensorArg x, std::optional<int64_t> dim = {}, bool keepdim = false);
SINTER_API Tensor mean(TensorArg x, const IntList& dims = {}, bool keepdim = false);
SINTER_API Tensor count_nonzero(TensorArg x, const IntList& dims = {});
SINTER_API Tensor any(TensorArg x, const IntList& dims = {}, bool keepdim = false);
SINTER_API Tensor all(TensorArg x, const IntList& dims = {}, bool keepdim = false);

/// A NaN is both the largest and the smallest element.
SINTER_API Tensor amax(TensorArg x, const IntList& dims = {}, bool keepdim = false);
SINTER_API Tensor amin(TensorArg x, const IntList& dims = {}, bool keepdim = false);
/// The first such element's index; without `dim`, its place in row-major order.
SINTER_API Tensor argmax(TensorArg x, std::optional<int64_t> dim = {}, bool keepdim = false);
SINTER_API Tensor argmin(TensorArg x, std::optional<int64_t> dim = {}, bool keepdim = false);

SINTER_API Tensor max(TensorArg x);
SINTER_API Tensor min(TensorArg x);
SINTER_API ValuesAndIndices max(TensorArg x, int64_t dim, bool keepdim = false);
SINTER_API ValuesAndIndices min(TensorArg x, int64_t dim, bool keepdim = false);

/// Of two tensors: `maximum` and `minimum`.
template <detail::Array A, detail::Array B>
auto max(A&& a, B&& b) {
  return maximum(std::forward<A>(a), std::forward<B>(b));
}
template <detail::Array A, detail::Array B>
auto min(A&& a, B&& b) {
  return minimum(std::forward<A>(a), std::forward<B>(b));
}
// For two const tensors std::max would be a better match than the templates.
SINTER_API Tensor max(const Tensor& a, const Tensor& b);
SINTER_API Tensor min(const Tensor& a, const Tensor& b);

/// The squared distances from the mean, divided by their count less `correction`.
SINTER_API Tensor var(TensorArg x, const IntList& dims = {}, Scalar correction = 1,
                      bool keepdim = false);
SINTER_API Tensor stddev(TensorArg x, const IntList& dims = {}, Scalar correction = 1,
                         bool keepdim = false);
/// The vector norm of order `p`, which may be 0, negative or infinite.
SINTER_API Tensor norm(TensorArg x, Scalar p = 2, const IntList& dims = {}, bool keepdim = false);

SINTER_API Tensor logsumexp(TensorArg x, const IntList& dims = {}, bool keepdim = false);
SINTER_API Tensor softmax(TensorArg x, int64_t dim);
SINTER_API Tensor log_softmax(TensorArg x, int64_t dim);

SINTER_API Tensor cumsum(TensorArg x, int64_t dim);
SINTER_API Tensor cumprod(TensorArg x, int64_t dim);

/// Of two vectors.
SINTER_API Tensor dot(TensorArg a, TensorArg b);
SINTER_API Tensor outer(TensorArg a, TensorArg b);

enum class MatmulMode {
  Fastest,       ///< through BLAS, at once, where the dtype and the installation allow
  Reproducible,  ///< as a lazy, fused reduction, which has the same bits everywhere
};

/// The matrix product over the last two dimensions; the others broadcast. A vector is a row on the
/// left and a column on the right.
SINTER_API Tensor matmul(TensorArg a, TensorArg b, MatmulMode mode = MatmulMode::Fastest);

/// Whether `matmul` can use BLAS. Asking loads it.
SINTER_API bool blas_available();

}  // namespace sinter
