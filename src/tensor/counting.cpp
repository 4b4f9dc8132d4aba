// bincount and histc: scatters that add to zeros.
#include <cmath>
#include <sinter/factories.hpp>
#include <sinter/reductions.hpp>
#include <sinter/scatter.hpp>

#include "ops/ops.hpp"
#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"
#include "tensor/library_call.hpp"
#include "tensor/updates.hpp"

namespace sinter {
namespace {

// For each of `count` bins, the sum of the `terms` that `bins` sends there.
Tensor totals(const char* op, int64_t count, Tensor bins, const Tensor& terms) {
  const LayoutRef layout = make_layout(op, count);
  return detail::updated(graph::copy(0, layout, terms.dtype()),
                         {op, terms.expand(bins.sizes()), {{0, bins}}, Reduction::Sum}, layout);
}

// One more than the largest element. As unsigned numbers the negative ones are the largest, so one
// pass finds those too.
int64_t bins_needed(const char* op, const Tensor& x) {
  if (x.numel() == 0) return 0;
  graph::need_values_of(x);
  const auto largest = static_cast<int64_t>(amax(x.eval().to(DType::UInt64)).item<uint64_t>());
  SINTER_CHECK(largest >= 0 || rules::is_unsigned(x.dtype()), ValueError,
               "{}: {} is negative; subtract the smallest element first", op, largest);
  SINTER_CHECK(largest >= 0 && largest < kMaxExtent, LimitError,
               "{}: the element {} needs more bins than a tensor can have; use histc()", op,
               static_cast<uint64_t>(largest));
  return largest + 1;
}

Tensor terms_for(const char* op, const TensorLike& x, std::optional<TensorArg> weights) {
  if (!weights || !(*weights)->defined()) return scalar_tensor(1, DType::Int64);
  const Tensor terms(std::move(*weights));
  // As in PyTorch, with nothing to weigh the result has the dtype of counts.
  if (x.numel() == 0) return graph::with_fault_of(scalar_tensor(1, DType::Int64), {terms});
  SINTER_CHECK(terms.sizes() == x.sizes(), ShapeError,
               "{}: the weights have sizes {}, but need those of the elements, {}", op,
               terms.sizes(), x.sizes());
  return terms.dtype() == DType::Float32 ? terms : terms.to(DType::Float64);
}

struct Interval {
  double low, high;
};

Interval extremes_of(const char* op, const Tensor& x) {
  const detail::LibraryCall call(op, {x});
  const Tensor low = amin(x.eval()), high = amax(x);
  eval(low, high);
  return {low.item<double>(), high.item<double>()};
}

// Threads can share a scatter from a vector.
Tensor as_vector_if_free(const Tensor& x) {
  return x.dim() == 0 || (x.is_contiguous() && graph::is_plain_map(x)) ? Tensor(x.view(-1)) : x;
}

// The nearest value of a floating dtype.
double rounded(double number, DType dtype) {
  uint64_t bits[2];
  ops::number_bits(number, dtype, bits);
  return ops::number_at(bits, rules::widened_dtype(dtype)).real();
}

Interval range_for(const char* op, const Tensor& x, Scalar min, Scalar max) {
  const DType dtype = x.dtype();
  rules::check_fits(op, min, dtype);
  rules::check_fits(op, max, dtype);
  Interval range = {min.real(), max.real()};
  if (range.low == range.high && x.numel() > 0) range = extremes_of(op, x);
  SINTER_CHECK(std::isfinite(range.low) && std::isfinite(range.high), ValueError,
               "{}: the range from {} to {} is not finite; give a finite min and max", op,
               range.low, range.high);
  SINTER_CHECK(range.low <= range.high, ValueError, "{}: min is {}, which is above max, {}", op,
               range.low, range.high);
  if (range.low == range.high) range = {range.low - 1, range.high + 1};
  return {rounded(range.low, dtype), rounded(range.high, dtype)};
}

// How many bins lie below each element. To have PyTorch's borders, this takes its steps in the
// dtype of `x`, unless they could overflow there.
Tensor bins_below(const Tensor& x, Interval range, int64_t bins) {
  const DType dtype = x.dtype();
  if (range.low == range.high) return scalar_tensor(bins / 2, DType::Int64);
  const double width = rounded(range.high - range.low, dtype),
               count = rounded(static_cast<double>(bins), dtype);
  if (width * count <= rules::largest_finite(dtype)) return (x - range.low) * count / width;
  return (x.to(DType::Float64) / 2 - range.low / 2) / (range.high / 2 - range.low / 2) * bins;
}

}  // namespace

Tensor bincount(TensorArg x, std::optional<TensorArg> weights, int64_t minlength) {
  const char* op = "bincount";
  SINTER_CHECK(graph::layout_of(op, *x).rank() == 1, ShapeError,
               "{}: needs a vector, not sizes {}; flatten() it", op, x->sizes());
  SINTER_CHECK(rules::category_of(x->dtype()) == rules::Category::Integer, TypeError,
               "{}: needs integers, not {}; convert with to(DType::Int64), or use histc()", op,
               x->dtype());
  SINTER_CHECK(minlength >= 0, ValueError, "{}: minlength is {}, but must be 0 or more", op,
               minlength);
  return detail::compose([&] {
    const Tensor bins(std::move(x)), terms = terms_for(op, bins, std::move(weights));
    const detail::LibraryCall call(op, {bins, terms});
    return totals(op, std::max(bins_needed(op, bins), minlength), bins.to(DType::Int64), terms);
  });
}

Tensor histc(TensorArg x, int64_t bins, Scalar min, Scalar max) {
  const char* op = "histc";
  graph::layout_of(op, *x);
  SINTER_CHECK(is_floating_point(x->dtype()), TypeError,
               "{}: needs a floating dtype, not {}; convert with to(DType::Float32), or use "
               "bincount()",
               op, x->dtype());
  SINTER_CHECK(bins > 0, ValueError, "{}: {} bins; ask for 1 or more", op, bins);
  return detail::compose([&] {
    const Tensor given(std::move(x));
    const Interval range = range_for(op, given, min, max);
    const Tensor values = as_vector_if_free(given);
    const Tensor inside = (values >= range.low) & (values <= range.high);
    // What is outside adds 0 to some bin.
    const DType narrow = bins <= INT32_MAX ? DType::Int32 : DType::Int64;
    const Tensor bin = clamp(bins_below(values, range, bins).to(narrow), 0, bins - 1);
    return totals(op, bins, bin.expand(values.sizes()), inside.to(DType::Int64)).to(values.dtype());
  });
}

}  // namespace sinter
