#include "tensor/compose.hpp"

#include "rules/dims.hpp"
#include "rules/promotion.hpp"

namespace sinter::detail {

uint64_t mask_of(const char* op, const IntList& dims, size_t rank) {
  uint64_t mask = 0;
  for (const int64_t given : dims) {
    const size_t dim = rules::wrap_dim(op, given, rank);
    SINTER_CHECK(!(mask >> dim & 1), ValueError, "{}: dimensions {} name dimension {} twice", op,
                 dims, dim);
    mask |= uint64_t{1} << dim;
  }
  return rank == 0 ? 0 : mask;
}

Tensor at_least_1d(TensorArg x) { return x->dim() == 0 ? x->unsqueeze(0) : Tensor(std::move(x)); }

Tensor row_major(const char* op, TensorArg x, DType dtype) {
  const Layout& layout = graph::layout_of(op, *x);
  if (layout.contiguous && Metadata::dtype(*x) == dtype) return Tensor(std::move(x));
  return graph::copy(std::move(x), make_layout(op, layout.sizes), dtype);
}

Tensor in_layout(Tensor result, LayoutRef layout, DType dtype) {
  const bool has_it = result.strides() == layout->strides && result.storage_offset() == 0 &&
                      result.dtype() == dtype && graph::storage_size(result) == layout->numel;
  return has_it ? std::move(result) : graph::copy(std::move(result), std::move(layout), dtype);
}

Tensor reshape_result(const char* op, TensorArg result, const IntList& sizes, DType dtype) {
  return graph::with_other_layout(row_major(op, std::move(result), dtype), make_layout(op, sizes));
}

DType common_dtype(const char* op, std::span<const TensorOrScalar> operands) {
  rules::Promotion promotion(op);
  for (const TensorOrScalar& x : operands) {
    if (x.is_number())
      promotion.add(x.number());
    else
      promotion.add(x->dtype(), graph::layout_of(op, *x).rank());
  }
  return promotion.result();
}

void check_ordered(const char* op, DType dtype) {
  SINTER_CHECK(!is_complex(dtype), TypeError,
               "{}: {} values have no order; take abs() or real() first", op, dtype);
}

void check_index_dtype(const char* op, const TensorLike& index) {
  SINTER_CHECK(index.dtype() == DType::Int64 || index.dtype() == DType::Int32, TypeError,
               "{}: indices must be Int64 or Int32, but are {}; convert them with to(DType::Int64)",
               op, index.dtype());
}

}  // namespace sinter::detail
