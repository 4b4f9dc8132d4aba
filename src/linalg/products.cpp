// The products and parts that differ from their namesakes outside sinter::linalg.
#include "linalg/matrices.hpp"
#include "rules/broadcast.hpp"
#include "tensor/reduction.hpp"

namespace sinter::linalg {

Tensor vecdot(TensorArg a, TensorArg b, int64_t dim) {
  const char* op = "linalg::vecdot";
  rules::broadcast_sizes(op, graph::layout_of(op, *a).sizes, graph::layout_of(op, *b).sizes);
  const DType dtype = a->dtype();
  SINTER_CHECK(b->dtype() == dtype, TypeError,
               "{}: the vectors are {} and {}; convert them to one dtype with to()", op, dtype,
               b->dtype());
  return detail::compose([&] {
    const Tensor terms = conj(detail::widened(std::move(a))) * detail::widened(std::move(b));
    detail::mask_of(op, dim, terms.dim());
    return sum(terms, dim).to(dtype);
  });
}

Tensor cross(TensorArg a, TensorArg b, int64_t dim) {
  return sinter::cross(std::move(a), std::move(b), dim);
}

View diagonal(TensorArg a, int64_t offset, int64_t rows, int64_t columns) {
  return a->diagonal(offset, rows, columns);
}

Tensor trace(TensorArg a, int64_t offset, std::optional<DType> dtype) {
  check_sizes("linalg::trace", *a, Form::Any);
  const DType wanted = dtype.value_or(detail::total_dtype(a->dtype()));
  return detail::compose([&] { return sum(diagonal(std::move(a), offset), -1, wanted); });
}

View matrix_transpose(TensorArg a) {
  check_sizes("linalg::matrix_transpose", *a, Form::Any);
  return a->mT();
}

}  // namespace sinter::linalg
