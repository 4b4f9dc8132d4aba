// Tensors that are uninitialized, constant, or a function of each element's position.
#include <algorithm>
#include <cmath>

#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/geometry.hpp"
#include "tensor/making.hpp"

namespace sinter {
namespace {

using detail::Blank;

DType default_for(const Scalar& value) {
  return value.kind() == Scalar::Kind::Complex ? DType::Complex64 : DType::Float32;
}

Tensor filled(const Blank& blank, const Scalar& value) {
  rules::check_magnitude(blank.op, value, blank.dtype);
  return blank.holding(value);
}

Tensor counting(const char* op, const IntList& sizes) {
  return graph::positions(make_layout(op, sizes));
}

__int128_t exact(const Scalar& integer) {
  if (integer.kind() == Scalar::Kind::Unsigned) return static_cast<uint64_t>(integer.integer());
  return integer.integer();
}

int64_t range_length(const Scalar& start, const Scalar& end, const Scalar& step, bool integral) {
  for (const Scalar& x : {start, end, step})
    SINTER_CHECK(x.kind() != Scalar::Kind::Complex && std::isfinite(x.real()), ValueError,
                 "arange: the start {}, end {} and step {} must be real and finite", start, end,
                 step);
  const double span =
      integral ? static_cast<double>(exact(end) - exact(start)) : end.real() - start.real();
  SINTER_CHECK(step.real() != 0 && (span == 0 || (span > 0) == (step.real() > 0)), ValueError,
               "arange: steps of {} do not lead from {} to {}", step, start, end);
  const double length =
      std::ceil(std::isinf(span) ? (end.real() / 2 - start.real() / 2) / step.real() * 2
                                 : span / step.real());
  SINTER_CHECK(length <= static_cast<double>(kMaxExtent), LimitError,
               "arange: steps of {} from {} to {} are too many", step, start, end);
  if (!integral) return static_cast<int64_t>(length);
  const __int128_t toward_zero = exact(step) > 0 ? -1 : 1;
  return static_cast<int64_t>((exact(end) - exact(start) + exact(step) + toward_zero) /
                              exact(step));
}

// For an integer dtype, PyTorch cuts the fraction off the start and the step, not off each value.
Scalar whole(const Scalar& x) {
  if (x.is_integral()) return x;
  rules::check_fits("arange", x, DType::Int64);
  return static_cast<int64_t>(x.real());
}

// A power of two that brings the ends to where neither their distance overflows `work` nor a small
// share of it underflows. It is 1 for all but extreme ends.
double spacing_scale(const Scalar& start, const Scalar& end, DType work) {
  const double size = std::max(
      {std::abs(start.real()), std::abs(start.imag()), std::abs(end.real()), std::abs(end.imag())});
  const double largest = rules::largest_finite(work);
  if (size > largest / 2) return 0.5;
  return size > 0 && size < 0x1p64 / largest ? 0x1p64 : 1;
}

}  // namespace

Tensor empty(const IntList& sizes, const Options& options) {
  return Blank("empty", sizes, options).allocated();
}

Tensor empty_strided(const IntList& sizes, const IntList& strides, const Options& options) {
  SINTER_CHECK(!options.memory_format, ValueError,
               "empty_strided: strides {} leave no choice of memory format; drop one of the two",
               strides);
  return graph::allocate("empty_strided", detail::given_layout("empty_strided", sizes, strides),
                         options.dtype.value_or(DType::Float32));
}

Tensor zeros(const IntList& sizes, const Options& options) {
  return Blank("zeros", sizes, options).holding(0);
}

Tensor ones(const IntList& sizes, const Options& options) {
  return Blank("ones", sizes, options).holding(1);
}

Tensor full(const IntList& sizes, Scalar value, const Options& options) {
  return filled({"full", sizes, options, default_for(value)}, value);
}

Tensor scalar_tensor(Scalar value, const Options& options) {
  return filled({"scalar_tensor", IntList(), options, default_for(value)}, value);
}

Tensor empty_like(TensorArg x, const Options& options) {
  return Blank("empty_like", *x, options).allocated();
}

Tensor zeros_like(TensorArg x, const Options& options) {
  return Blank("zeros_like", *x, options).holding(0);
}

Tensor ones_like(TensorArg x, const Options& options) {
  return Blank("ones_like", *x, options).holding(1);
}

Tensor full_like(TensorArg x, Scalar value, const Options& options) {
  return filled({"full_like", *x, options}, value);
}

Tensor arange(Scalar start, Scalar end, Scalar step, const Options& options) {
  const bool integral = start.is_integral() && end.is_integral() && step.is_integral();
  const int64_t length = range_length(start, end, step, integral);
  const Blank blank("arange", length, options, integral ? DType::Int64 : DType::Float32);
  SINTER_CHECK(blank.dtype != DType::Bool, TypeError,
               "arange: cannot count in Bool; choose a numeric dtype");
  Tensor index = counting("arange", length);
  if (start.real() == 0 && step.real() == 1) return blank.holding(std::move(index));
  if (rules::is_integral(blank.dtype))
    return blank.holding(std::move(index) * whole(step) + whole(start));
  if (std::isinf(end.real() - start.real()))
    return blank.holding((index.to(DType::Float64) * (step.real() / 2) + start.real() / 2) * 2);
  return blank.holding(index.to(DType::Float64) * step + start);
}

// Each half counts from its own end, so that both ends are exact.
Tensor linspace(Scalar start, Scalar end, int64_t count, const Options& options) {
  SINTER_CHECK(count >= 0, ValueError, "linspace: {} values; ask for 0 or more", count);
  const Blank blank("linspace", count, options,
                    promote_types(default_for(start), default_for(end)));
  for (const Scalar& bound : {start, end}) rules::check_fits("linspace", bound, blank.dtype);
  if (count <= 1) return blank.holding(start);
  const DType work =
      rules::is_integral(blank.dtype) ? DType::Float64 : rules::widened_dtype(blank.dtype);
  const auto bound = [&](const Scalar& x) { return scalar_tensor(x, blank.dtype).to(work); };
  const Tensor first = bound(start), last = bound(end), index = counting("linspace", count);
  const Tensor early = index < count / 2;
  const Tensor steps = where(early, index, index - (count - 1)).to(work);
  const Tensor origin = where(early, first, last);
  const double scale = spacing_scale(start, end, work);
  if (scale == 1) return blank.holding(fma((last - first) / (count - 1), steps, origin));
  const Tensor step = (last * scale - first * scale) / (count - 1);
  return blank.holding(where(steps == 0, origin, fma(step, steps, origin * scale) * (1 / scale)));
}

Tensor eye(int64_t rows, int64_t columns, const Options& options) {
  const Blank blank("eye", {rows, columns}, options);
  return blank.holding(counting("eye", {rows, 1}) == counting("eye", columns));
}

}  // namespace sinter
