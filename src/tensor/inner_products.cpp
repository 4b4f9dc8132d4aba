#include "tensor/inner_products.hpp"

#include "rules/broadcast.hpp"
#include "rules/promotion.hpp"
#include "tensor/compose.hpp"
#include "tensor/contraction.hpp"
#include "tensor/geometry.hpp"

namespace sinter::detail {
namespace {

Tensor with_rank(const char* op, const Tensor& x, size_t rank) {
  Geometry longer(op, x);
  while (longer.rank() < rank) longer.insert_dim(0);
  return longer.view();
}

}  // namespace

Tensor inner_products(const char* op, const Tensor& a, const Tensor& b, size_t count) {
  const LayoutRef layout =
      make_layout(op, rules::broadcast_sizes(op, leading_sizes(a, count), leading_sizes(b, count)));
  const IntList& sizes = layout->sizes;
  const DType wide = rules::widened_dtype(a.dtype());
  if (a.numel() == 0 || b.numel() == 0)
    return graph::with_fault_of(graph::copy(0, layout, wide), {a, b});
  if (count == 0) return row_major(op, a.to(wide) * b.to(wide), wide);

  IntList kept = sizes;
  uint64_t dims = 0;
  for (size_t i = 0; i < count; ++i) {
    dims |= uint64_t{1} << kept.size();
    kept.push_back(1);
  }
  const size_t rank = kept.size();
  return reshape_result(
      op, contract(op, with_rank(op, a, rank), with_rank(op, b, rank), dims, make_layout(op, kept)),
      sizes, wide);
}

Tensor rows_times_rows(const char* op, const Tensor& a, const Tensor& b) {
  return inner_products(op, a.unsqueeze(-2), b.unsqueeze(-3), 1);
}

}  // namespace sinter::detail
