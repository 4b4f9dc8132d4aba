// Putting vectors on diagonals, and taking them off.
#include <sinter/reductions.hpp>
#include <sinter/structure.hpp>

#include "support/check.hpp"
#include "tensor/compose.hpp"

namespace sinter {
namespace {

using detail::compose;

// Above the main diagonal the vector goes down the rows, and below it along the columns.
Tensor embedded(const char* op, const Tensor& x, int64_t offset) {
  SINTER_CHECK(offset >= -kMaxExtent && offset <= kMaxExtent, LimitError,
               "{}: the diagonal {} is too far out", op, offset);
  const Tensor padded = offset == 0 ? x : pad(x, {0, std::abs(offset)});
  const int64_t side = padded.size(-1);
  const Tensor rows = graph::positions(make_layout(op, {side, 1})),
               columns = graph::positions(make_layout(op, side));
  return where(rows + offset == columns, padded.unsqueeze(offset < 0 ? -2 : -1), false);
}

}  // namespace

Tensor diag_embed(TensorArg x, int64_t offset, int64_t a, int64_t b) {
  const char* op = "diag_embed";
  const size_t rank = graph::layout_of(op, *x).rank();
  SINTER_CHECK(rank > 0, ShapeError, "{}: the tensor has no dimensions; add one with unsqueeze()",
               op);
  detail::mask_of(op, {a, b}, rank + 1);
  const DType dtype = x->dtype();
  return compose([&] {
    const Tensor moved = embedded(op, Tensor(std::move(x)), offset).movedim({-2, -1}, {a, b});
    return detail::in_layout(moved, make_layout(op, moved.sizes()), dtype);
  });
}

Tensor diag(TensorArg x, int64_t diagonal) {
  const IntList& sizes = graph::layout_of("diag", *x).sizes;
  SINTER_CHECK(
      sizes.size() == 1 || sizes.size() == 2, ShapeError,
      "diag: sizes {} are no vector or matrix; for a batch, use diagonal() or diag_embed()", sizes);
  if (sizes.size() == 1) return diag_embed(std::move(x), diagonal);
  return compose([&] { return x->diagonal(diagonal).clone(MemoryFormat::Contiguous); });
}

Tensor trace(TensorArg x) {
  SINTER_CHECK(graph::layout_of("trace", *x).rank() == 2, ShapeError,
               "trace: sizes {} are no matrix; for a batch, use linalg::trace()", x->sizes());
  return compose([&] { return sum(x->diagonal()); });
}

}  // namespace sinter
