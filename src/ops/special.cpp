#include "ops/special.hpp"

#include <cmath>
#include <span>

#include "math/coefficients.hpp"

namespace sinter::ops {
namespace {

using std::numbers::pi;
using Single = math::Fit<float>;
using Double = math::Fit<double>;

template <class T>
Value polynomial(Value x, std::span<const T> terms) {
  Value sum = constant_like(x, terms.back());
  for (size_t i = terms.size() - 1; i-- > 0;) sum = fma(sum, x, constant_like(x, terms[i]));
  return sum;
}

Value polynomial(Value x, std::span<const float> for_f32, std::span<const double> for_f64) {
  return x.type() == Type::F32 ? polynomial(x, for_f32) : polynomial(x, for_f64);
}

// Below 10, psi(x) = psi(x + 10) - 1 / x - ... - 1 / (x + 9), and those share one division. From
// there on the asymptotic series holds.
Value positive_digamma(Value x) {
  static constexpr double kSeries[] = {1.0 / 12,  -1.0 / 120,     1.0 / 252, -1.0 / 240,
                                       1.0 / 132, -691.0 / 32760, 1.0 / 12};
  const Value is_small = x < 10, small = select(is_small, x, 1), z = select(is_small, x + 10, x);
  Value numerator = constant_like(x, 1), denominator = small;
  for (int k = 1; k < 10; ++k) {
    numerator = fma(numerator, small + k, denominator);
    denominator = denominator * (small + k);
  }
  const Value inverse = 1 / z;
  const Value rest = inverse * (0.5 + inverse * polynomial<double>(inverse * inverse, kSeries));
  return log(z) - rest - select(is_small, numerator / denominator, 0);
}

}  // namespace

// In w = -log(1 - a^2), the function over `a` is smooth. Far out it grows as the root of that.
Value erfinv(Value a) {
  const Value w = -log((1 - a) * (1 + a));
  const Value near = polynomial(w - 2, Single::kErfinv, Double::kErfinv);
  const Value far =
      polynomial(sqrt(w) - by_precision(a, 3, 4), Single::kErfinvTail, Double::kErfinvTail);
  return a * select(w < 4, near, select(w == INFINITY, w, far));
}

// In the tail, erfc would magnify the rounding of its argument. Its slope makes up for that.
Value ndtr(Value a) {
  const double high = by_precision(a, static_cast<float>(kSqrtHalf), kSqrtHalf);
  const double low = (kSqrtHalf - high) - 0x1.bdd3413b26456p-55;
  const Value x = -clamp(a, constant_like(a, -40), constant_like(a, 40)), t = x * high;
  const Value error = fma(x, constant_like(a, high), -t) + x * low, tail = erfc(t);
  return 0.5 * fma(tail, -2 * max(0, t) * error, tail);
}

// psi(x) = psi(1 - x) - pi / tan(pi x). Float32 is computed in Float64, since the terms cancel.
Value digamma(Value a) {
  const Value x = convert(a, Type::F64), fraction = x - round(x);
  const Value positive = positive_digamma(select(x < 0, 1 - x, x));
  const Value reflected = select(fraction == 0, NAN, positive - pi / tan(pi * fraction));
  return convert(select(x < 0, reflected, select(x == 0, -1 / x, positive)), a.type());
}

// The power is taken in halves, since it overflows before the result does.
Value i0(Value a) {
  const Value x = abs(a), square = x * x, half = exp(0.5 * x);
  const Value near = fma(polynomial(square, Single::kI0, Double::kI0), square, constant_like(a, 1));
  const Value far = polynomial(1 / x - 0.0625, Single::kI0Tail, Double::kI0Tail) / sqrt(x);
  return select(x <= 8, near, select(x == INFINITY, x, half * far * half));
}

// Whole turns are taken off before the product with pi rounds.
Value sinc(Value a) {
  const Value whole = round(a), sine = sin(pi * (a - whole));
  return select(a == 0, 1, select(whole * 0.5 == floor(whole * 0.5), sine, -sine) / (pi * a));
}

// Around 1 / 2 the odds are close to 1, and their excess over that keeps its digits.
Value logit(Value a) { return select(a > 0.25, log1p((2 * a - 1) / (1 - a)), log(a / (1 - a))); }

}  // namespace sinter::ops
