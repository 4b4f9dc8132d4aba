#include "linalg/matrices.hpp"

#include "product/blas/turn.hpp"
#include "rules/broadcast.hpp"
#include "rules/formats.hpp"
#include "rules/promotion.hpp"
#include "tensor/inner_products.hpp"

namespace sinter::linalg {
namespace {

LayoutRef column_major_layout(const char* op, const IntList& sizes) {
  IntList order = rules::row_major_order(sizes.size());
  if (order.size() >= 2) std::swap(order[order.size() - 2], order.back());
  return make_layout(op, sizes, rules::dense_strides(sizes, order, rules::EmptyDims::CountAsOne));
}

IntList joined(IntList batch, const IntList& core) {
  for (const int64_t size : core) batch.push_back(size);
  return batch;
}

Tensor with_rank(Tensor t, size_t rank) {
  while (std::cmp_less(t.dim(), rank)) t = t.unsqueeze(0);
  return t;
}

}  // namespace

void check_sizes(const char* op, const TensorLike& a, Form form) {
  const IntList& sizes = graph::layout_of(op, a).sizes;
  SINTER_CHECK(sizes.size() >= 2, ShapeError,
               "{}: sizes {} hold no matrix; add a dimension with unsqueeze()", op, sizes);
  SINTER_CHECK(form == Form::Any || a.size(-2) == a.size(-1), ShapeError,
               "{}: the last two of the sizes {} must be equal; for other matrices, see lstsq(), "
               "pinv() and svd()",
               op, sizes);
}

Tensor matrices(const char* op, TensorArg a, Form form) {
  check_sizes(op, *a, form);
  SINTER_CHECK(!rules::is_integral(a->dtype()) && !rules::is_half(a->dtype()), TypeError,
               "{}: needs Float32, Float64 or a complex dtype, not {}; convert with "
               "to(DType::Float32)",
               op, a->dtype());
  return Tensor(std::move(a));
}

void check_dtype_of_sides(const char* op, const Tensor& a, const Tensor& b) {
  SINTER_CHECK(a.dtype() == b.dtype(), TypeError,
               "{}: a is {} and b is {}; convert them to one dtype with to()", op, a.dtype(),
               b.dtype());
}

IntList batch_and(const TensorLike& a, const IntList& core) {
  return joined(detail::leading_sizes(a, 2), core);
}

bool holds_vectors(const TensorLike& a, const TensorLike& b) {
  return b.dim() == 1 || b.sizes() == batch_and(a, a.size(-2));
}

std::array<Tensor, 3> run(const char* op, Procedure procedure, uint8_t options, const Tensor& a,
                          const Tensor& b) {
  const Tensor& last = b.defined() ? b : a;
  const problem::Job job{
      procedure, options, a.dtype(), {a.size(-2), a.size(-1)}, {last.size(-2), last.size(-1)}};
  SINTER_CHECK(job.is_sound(), LimitError, "{}: sizes {} have a side of more than {}", op,
               last.sizes(), INT32_MAX);
  const IntList batch = rules::broadcast_sizes(op, batch_and(a, {}), batch_and(last, {}));
  const size_t rank = batch.size() + 2;
  const auto sides = job.parts();
  std::array<Tensor, 3> parts;
  if (a.numel() == 0 || last.numel() == 0) {
    for (size_t i = 0; i < parts.size(); ++i) {
      const auto [rows, columns] = sides[i];
      const Tensor identity = eye(rows, columns, job.result_dtype());
      parts[i] =
          graph::with_fault_of(identity.expand(joined(batch, {rows, columns})).clone(), {a, last});
    }
    return parts;
  }
  if (job.needs_lapack()) blas::need_lapack(op);
  const Tensor operands[] = {with_rank(a, rank), with_rank(last, rank)};
  const auto [rows, columns] = job.result();
  const Tensor whole =
      graph::procedure(op, job, std::span(operands, b.defined() ? 2 : 1), uint64_t{3} << (rank - 2),
                       column_major_layout(op, joined(batch, {rows, columns})));
  if (sides[0] == job.result()) return {whole};
  for (int64_t i = 0, start = 0; i < std::ssize(parts); start += sides[i++].elements())
    parts[i] = whole.narrow(-2, start, sides[i].elements())
                   .view(joined(batch, {sides[i].columns, sides[i].rows}))
                   .mT();
  return parts;
}

Tensor column_major(const char* op, Tensor result) {
  const LayoutRef layout = column_major_layout(op, result.sizes());
  const DType dtype = result.dtype();
  return detail::in_layout(std::move(result), layout, dtype);
}

Tensor vectors(const char* op, const Tensor& part, DType dtype) {
  const Tensor values = is_complex(dtype) ? part.squeeze(-1) : part.squeeze(-1).real();
  return detail::in_layout(values, make_layout(op, values.sizes()), dtype);
}

}  // namespace sinter::linalg
