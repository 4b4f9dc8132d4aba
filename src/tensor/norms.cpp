// Norms and variances: sums of powers, which leave a dtype's range long before their roots do.
//
// The square of any narrower float fits Float64, so those are just widened. Float64 has nothing
// wider, and takes a first pass to find a scale.
#include <bit>
#include <cmath>
#include <sinter/reductions.hpp>

#include "tensor/reduction.hpp"

namespace sinter {
namespace {

using detail::compose;
using detail::Reduction;
using detail::widened;
using kernel::Combine;

// A Float64 sum of squares, each of which was first multiplied by `scale`, if that is defined.
struct Squares {
  Tensor total, scale;

  Tensor value() const { return scale.defined() ? Tensor(total / scale / scale) : total; }
  Tensor root() const { return scale.defined() ? Tensor(sqrt(total) / scale) : sqrt(total); }
};

// A power of two that makes it safe to square values up to `size`, and their differences. It is 1
// for ordinary sizes.
Tensor scale_for_squares(const Reduction& over, const Tensor& size) {
  const Tensor largest = over.combine(size, Combine::Max);
  return where(largest > 0x1p400, 0x1p-600, where(largest < 0x1p-400, 0x1p600, ones_like(largest)));
}

// The squared distances from the mean, summed.
Squares widened_scatter(const Reduction& over, const Tensor& narrow) {
  const Tensor x = narrow.to(DType::Float64);
  return {over.sum(square(x - over.sum(x) / over.count())), {}};
}

// The same for Float64. The mean shares its pass with the scale, so a fixed power of two keeps its
// sum finite. It is rounded, and far from zero that error rivals the spread; the distances then do
// not sum to zero, and what they sum to takes it out.
Squares scaled_scatter(const Reduction& over, const Tensor& x) {
  const auto count = static_cast<double>(over.count());
  const auto shrink = 1 / static_cast<double>(std::bit_ceil(static_cast<uint64_t>(over.count())));
  const Tensor scale = scale_for_squares(over, abs(x));
  const Tensor distances = x * scale - over.sum(x * shrink) * scale / (count * shrink);
  const Tensor excess = over.sum(distances);
  return {relu(over.sum(square(distances)) - excess * (excess / count)), scale};
}

Squares variance(const Reduction& over, const Tensor& x, Correction correction) {
  const double freedom = std::fmax(static_cast<double>(over.count()) - correction.value, 0);
  const auto [total, scale] =
      x.dtype() == DType::Float64 ? scaled_scatter(over, x) : widened_scatter(over, x);
  return {total / freedom, scale};
}

Squares sum_of_squares(const Reduction& over, const Tensor& x) {
  const auto squares = [&](auto prepare) {
    if (!is_complex(x.dtype())) return over.sum(square(prepare(x)));
    return over.sum(square(prepare(x.real())) + square(prepare(x.imag())));
  };
  if (rules::real_dtype(x.dtype()) != DType::Float64)
    return {squares([](const Tensor& part) { return part.to(DType::Float64); }), {}};
  const Tensor scale = scale_for_squares(
      over, is_complex(x.dtype()) ? Tensor(maximum(abs(x.real()), abs(x.imag()))) : abs(x));
  return {squares([&](const Tensor& part) { return part * scale; }), scale};
}

// No range is wide enough for every power. So the elements are divided by the one whose power is
// the largest, unless the order is so small that this quotient is the greater danger.
Tensor general_norm(const Reduction& over, const Tensor& sizes, double p) {
  const auto plain = [&](const Tensor& x) -> Tensor { return pow(over.sum(pow(x, p)), 1 / p); };
  if (std::abs(p) <= 0.5) return plain(sizes);
  const Tensor leader = over.combine(sizes, p > 0 ? Combine::Max : Combine::Min);
  const Tensor unit = where(isfinite(leader) & (leader > 0), leader, 1);
  return plain(sizes / unit) * unit;
}

Tensor vector_norm(const Reduction& over, const Tensor& x, double p) {
  // The square of a Float16 fits Float32 already.
  if (p == 2 && over.dtype() == DType::Float16) return sqrt(over.sum(square(x)));
  if (p == 2) return sum_of_squares(over, x).root();
  if (p == 1) return over.sum(abs(x));
  if (p == 0) return over.sum((x != 0).to(DType::Int64));
  if (std::isinf(p)) return over.combine(abs(x), p > 0 ? Combine::Max : Combine::Min);
  return general_norm(over, abs(x), p);
}

}  // namespace

Tensor var(TensorArg x, const IntList& dims, Correction correction, bool keepdim) {
  const detail::Reduction over("var", *x, dims, keepdim);
  over.need_inexact();
  const auto of = [&](const Tensor& part) { return variance(over, part, correction).value(); };
  return compose([&] {
    const Tensor z = widened(std::move(x));
    return over.result(is_complex(z.dtype()) ? Tensor(of(z.real()) + of(z.imag())) : of(z),
                       rules::real_dtype(over.dtype()));
  });
}

Tensor stddev(TensorArg x, const IntList& dims, Correction correction, bool keepdim) {
  const detail::Reduction over("stddev", *x, dims, keepdim);
  over.need_inexact();
  const auto of = [&](const Tensor& part) { return variance(over, part, correction).root(); };
  return compose([&] {
    const Tensor z = widened(std::move(x));
    return over.result(is_complex(z.dtype()) ? Tensor(hypot(of(z.real()), of(z.imag()))) : of(z),
                       rules::real_dtype(over.dtype()));
  });
}

Tensor norm(TensorArg x, Scalar p, const IntList& dims, bool keepdim) {
  const detail::Reduction over("norm", *x, dims, keepdim);
  over.need_inexact();
  SINTER_CHECK(p.kind() != Scalar::Kind::Complex, ValueError, "norm: the order {} is not real", p);
  if (p.real() < 0 || std::isinf(p.real())) over.need_elements();
  return compose([&] {
    return over.result(vector_norm(over, widened(std::move(x)), p.real()),
                       rules::real_dtype(over.dtype()));
  });
}

}  // namespace sinter
