// The ops that count the true elements of a mask, and so evaluate their inputs.
#include <sinter/scatter.hpp>
#include <sinter/structure.hpp>

#include "support/check.hpp"
#include "tensor/compose.hpp"
#include "tensor/library_call.hpp"
#include "tensor/masked_view.hpp"
#include "tensor/updates.hpp"

namespace sinter {
namespace {

using detail::Mask;
using detail::masked_sizes;
using detail::MaskedView;

// `mask` broadcasts to `x`.
MaskedView under_mask(const char* op, const Tensor& x, const Tensor& mask) {
  const Tensor view = detail::at_least_1d(x);
  return {op, view, {0, mask.expand(view.sizes())}};
}

void scatter_under_mask(const char* op, const Tensor& x, const Tensor& mask, const Tensor& source) {
  const MaskedView masked = under_mask(op, x, mask);
  const int64_t count = masked.sizes()[0];
  SINTER_CHECK(count <= source.numel(), ShapeError,
               "{}: the mask selects {} elements, but the source of sizes {} has only {}; to write "
               "one value to all, use masked_fill()",
               op, count, source.sizes(), source.numel());
  masked.write(source.reshape(source.numel()).narrow(0, 0, count));
}

// `columns` has one for each dimension. Only a new row costs divisions.
void write_coordinates(const Mask& mask, const Layout& layout, int64_t* columns) {
  const size_t last = layout.rank() - 1;
  const int64_t length = layout.sizes[last], count = mask.count();
  IntList row = layout.sizes;
  int64_t row_start = -length;
  const auto write = [&](int64_t place) {
    if (place >= row_start + length) {
      int64_t rest = place / length;
      row_start = rest * length;
      for (size_t dim = last; dim-- > 0; rest /= layout.sizes[dim])
        row[dim] = rest % layout.sizes[dim];
    }
    row[last] = place - row_start;
    for (size_t dim = 0; dim <= last; ++dim) columns[dim * count] = row[dim];
    ++columns;
  };
  mask.for_each_word(0, layout.numel, [&](int64_t first, uint64_t bits) {
    detail::for_each_bit(bits, [&](int64_t i) { write(first + i); });
  });
}

}  // namespace

Tensor masked_select(TensorArg x, TensorArg mask) {
  const char* op = "masked_select";
  const IntList sizes = masked_sizes(op, *x, *mask);
  const Tensor values(std::move(x)), flags(std::move(mask));
  const detail::LibraryCall call(op, {values, flags});
  const MaskedView masked = under_mask(op, values.expand(sizes), flags);
  return masked.read(make_layout(op, masked.sizes()));
}

Tensor masked_scatter(TensorArg x, TensorArg mask, TensorArg source) {
  const char* op = "masked_scatter";
  const IntList sizes = masked_sizes(op, *x, *mask);
  detail::check_same_dtype(op, *source, x->dtype());
  const Tensor base(std::move(x)), flags(std::move(mask)), values(std::move(source));
  const detail::LibraryCall call(op, {base, flags, values});
  const Tensor result = graph::allocate(op, make_layout(op, sizes), base.dtype());
  graph::write(op, result, base);
  scatter_under_mask(op, result, flags, values);
  return result;
}

const Tensor& Tensor::masked_scatter_(TensorArg mask, TensorArg source) const {
  const char* op = "masked_scatter_";
  SINTER_CHECK(masked_sizes(op, *this, *mask) == sizes(), ShapeError,
               "{}: a mask of sizes {} does not broadcast to the destination's {}; use "
               "masked_scatter() for a new tensor",
               op, mask->sizes(), sizes());
  detail::check_same_dtype(op, *source, dtype());
  const Tensor flags(std::move(mask)), values(std::move(source));
  const detail::LibraryCall call(op, {*this, flags, values});
  scatter_under_mask(op, *this, flags, values);
  return *this;
}

Tensor nonzero(TensorArg x) {
  const char* op = "nonzero";
  const Tensor flags = detail::row_major(op, std::move(x), DType::Bool);
  const detail::LibraryCall call(op, {flags});
  const Mask mask(op, flags);
  const Tensor result = graph::allocate(
      op, make_layout(op, {mask.count(), flags.dim()}, {1, mask.count()}), DType::Int64);
  if (result.numel() == 0) return result;
  return result.write<int64_t>(
      [&](int64_t* columns) { write_coordinates(mask, graph::layout_of(op, flags), columns); });
}

}  // namespace sinter
