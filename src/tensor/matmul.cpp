// Products of vectors and matrices.
#include <sinter/factories.hpp>
#include <sinter/products.hpp>
#include <sinter/reductions.hpp>

#include "product/blas/turn.hpp"
#include "rules/broadcast.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"
#include "tensor/contraction.hpp"

namespace sinter {
namespace {

void check_vectors(const char* op, const TensorLike& a, const TensorLike& b) {
  const Layout &left = graph::layout_of(op, a), &right = graph::layout_of(op, b);
  SINTER_CHECK(left.rank() == 1 && right.rank() == 1, ShapeError,
               "{}: takes two vectors, but the sizes are {} and {}; for matrices use matmul", op,
               left.sizes, right.sizes);
}

IntList batch_sizes(const Layout& layout) {
  IntList sizes;
  for (size_t dim = 0; dim + 2 < layout.rank(); ++dim) sizes.push_back(layout.sizes[dim]);
  return sizes;
}

// A view with `rank` dimensions: the batch's, then the rows, the columns and the terms.
Tensor as_factor(const Tensor& x, size_t rank, bool is_left) {
  IntList sizes = IntList::filled(rank, 1), strides = sizes;
  const auto put = [&](size_t place, int64_t dim) {
    sizes[place] = x.size(dim);
    strides[place] = x.stride(dim);
  };
  put(rank - 1, is_left || x.dim() == 1 ? -1 : -2);
  if (x.dim() > 1) is_left ? put(rank - 3, -2) : put(rank - 2, -1);
  for (int64_t back = 3; back <= x.dim(); ++back) put(rank - 1 - back, -back);
  return graph::alias(x, make_layout("matmul", sizes, strides), x.storage_offset(), x.dtype());
}

}  // namespace

Tensor dot(TensorArg a, TensorArg b) {
  check_vectors("dot", *a, *b);
  const DType dtype = detail::dtype_of_factors("dot", *a, *b);
  const int64_t count = a->numel();
  SINTER_CHECK(count == b->numel(), ShapeError,
               "dot: the vectors have {} and {} elements; they need as many", count, b->numel());
  if (count == 0) return graph::with_fault_of(zeros({}, dtype), {a, b});
  return detail::compose([&] {
    return detail::reshape_result("dot", detail::sum_of_products(std::move(a), std::move(b), 1), {},
                                  dtype);
  });
}

Tensor outer(TensorArg a, TensorArg b) {
  check_vectors("outer", *a, *b);
  const IntList column = {a->numel(), 1};
  return detail::compose(
      [&]() -> Tensor { return Tensor(std::move(a)).view(column) * Tensor(std::move(b)); });
}

Tensor matmul(TensorArg a, TensorArg b, MatmulMode mode) {
  const char* op = "matmul";
  const LayoutRef left = detail::keep_layout(op, *a), right = detail::keep_layout(op, *b);
  SINTER_CHECK(left->rank() > 0 && right->rank() > 0, ShapeError,
               "{}: the sizes are {} and {}, but each factor needs a dimension; to scale, use *",
               op, left->sizes, right->sizes);
  const bool is_row = left->rank() == 1, is_column = right->rank() == 1;
  const int64_t rows = is_row ? 1 : a->size(-2), columns = is_column ? 1 : b->size(-1);
  const int64_t inner = a->size(-1), right_inner = b->size(is_column ? 0 : -2);
  SINTER_CHECK(inner == right_inner, ShapeError,
               "{}: sizes {} and {} cannot be multiplied, since {} columns meet {} rows", op,
               left->sizes, right->sizes, inner, right_inner);
  const DType dtype = detail::dtype_of_factors(op, *a, *b);
  const IntList batch = rules::broadcast_sizes(op, batch_sizes(*left), batch_sizes(*right));
  IntList sizes = batch;
  if (!is_row) sizes.push_back(rows);
  if (!is_column) sizes.push_back(columns);
  if (left->numel == 0 || right->numel == 0)
    return graph::with_fault_of(zeros(sizes, dtype), {a, b});

  IntList summed = batch;
  for (const int64_t size : {rows, columns, int64_t{1}}) summed.push_back(size);
  const LayoutRef layout = make_layout(op, summed);
  const size_t rank = layout->rank();
  return detail::compose([&] {
    Tensor product = detail::contract(op, as_factor(Tensor(std::move(a)), rank, true),
                                      as_factor(Tensor(std::move(b)), rank, false),
                                      uint64_t{1} << (rank - 1), layout, mode);
    return detail::reshape_result(op, std::move(product), sizes, dtype);
  });
}

Tensor mm(TensorArg x, TensorArg other) {
  const IntList &a = graph::layout_of("mm", *x).sizes, &b = graph::layout_of("mm", *other).sizes;
  SINTER_CHECK(a.size() == 2 && b.size() == 2, ShapeError,
               "mm: the sizes are {} and {}, but both must be matrices; for others, use matmul()",
               a, b);
  return matmul(std::move(x), std::move(other));
}

Tensor bmm(TensorArg x, TensorArg other) {
  const IntList &a = graph::layout_of("bmm", *x).sizes, &b = graph::layout_of("bmm", *other).sizes;
  SINTER_CHECK(a.size() == 3 && b.size() == 3 && a[0] == b[0], ShapeError,
               "bmm: the sizes are {} and {}, but both must be as many matrices; to broadcast, use "
               "matmul()",
               a, b);
  return matmul(std::move(x), std::move(other));
}

Tensor TensorLike::matmul(TensorArg other) const { return sinter::matmul(*this, std::move(other)); }

bool blas_available() { return blas::available(); }

}  // namespace sinter
