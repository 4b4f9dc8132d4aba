// Norms of vectors and of matrices.
#include <cmath>

#include "linalg/matrices.hpp"
#include "tensor/reduction.hpp"

namespace sinter::linalg {
namespace {

using detail::compose;

// `of` gets the matrices as the last two dimensions.
template <class Of>
Tensor over_matrices(TensorArg a, const IntList& dims, bool keepdim, std::optional<DType> dtype,
                     Of of) {
  const char* op = "linalg::matrix_norm";
  check_sizes(op, *a, Form::Any);
  SINTER_CHECK(dims.size() == 2, ValueError, "{}: the dimensions are {}; name two", op, dims);
  const detail::Reduction over(op, *a, dims, keepdim);
  over.need_inexact();
  const DType wanted = dtype.value_or(over.dtype());
  SINTER_CHECK(rules::category_of(wanted) == rules::category_of(over.dtype()), TypeError,
               "{}: the input is {} and the dtype {}; give one of its kind", op, over.dtype(),
               wanted);
  return compose([&] {
    return over.result(of(op, a->movedim(dims, {-2, -1}).to(wanted)), rules::real_dtype(wanted));
  });
}

}  // namespace

Tensor vector_norm(TensorArg x, Scalar ord, const IntList& dims, bool keepdim,
                   std::optional<DType> dtype) {
  const DType wanted = dtype.value_or(x->dtype());
  return sinter::norm(std::move(x), ord, dims, keepdim, wanted);
}

Tensor matrix_norm(TensorArg a, MatrixNorm ord, const IntList& dims, bool keepdim,
                   std::optional<DType> dtype) {
  return over_matrices(std::move(a), dims, keepdim, dtype, [&](const char* op, const Tensor& m) {
    return ord == MatrixNorm::Fro ? sinter::norm(m, 2, {-2, -1})
                                  : sum(svdvals(matrices(op, m, Form::Any)), -1);
  });
}

Tensor matrix_norm(TensorArg a, Scalar ord, const IntList& dims, bool keepdim,
                   std::optional<DType> dtype) {
  const double order = std::abs(ord.real());
  SINTER_CHECK(
      ord.kind() != Scalar::Kind::Complex && (order == 1 || order == 2 || std::isinf(order)),
      ValueError,
      "linalg::matrix_norm: the order is {}; it must be 1, 2, infinity, the negative of one, "
      "or a MatrixNorm",
      ord);
  return over_matrices(std::move(a), dims, keepdim, dtype, [&](const char* op, const Tensor& m) {
    const Tensor sizes =
        order == 2 ? svdvals(matrices(op, m, Form::Any)) : sinter::norm(m, 1, order == 1 ? -2 : -1);
    if (ord.real() > 0) return sizes.size(-1) > 0 ? amax(sizes, -1) : sum(sizes, -1);
    detail::Reduction(op, sizes, -1, false).need_elements();
    return amin(sizes, -1);
  });
}

Tensor norm(TensorArg x, std::optional<Scalar> ord, const IntList& dims, bool keepdim,
            std::optional<DType> dtype) {
  const size_t count = dims.empty() ? graph::layout_of("linalg::norm", *x).rank() : dims.size();
  SINTER_CHECK(count == 1 || count == 2 || (dims.empty() && !ord), ShapeError,
               "linalg::norm: is over one dimension or two, not {}; use linalg::vector_norm()",
               count);
  if (count == 2 && ord)
    return matrix_norm(std::move(x), *ord, dims.empty() ? IntList(0, 1) : dims, keepdim, dtype);
  return vector_norm(std::move(x), ord.value_or(2), dims, keepdim, dtype);
}

}  // namespace sinter::linalg
