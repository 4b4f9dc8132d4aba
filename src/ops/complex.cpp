#include "ops/complex.hpp"

#include <cmath>

namespace sinter::ops {
namespace {

using std::numbers::ln2;

Complex real_like(Complex model, double x) {
  return {constant_like(model.re, x), constant_like(model.re, 0)};
}
Complex operator+(double x, Complex z) { return {x + z.re, z.im}; }
Complex operator*(Complex z, double x) { return {z.re * x, z.im * x}; }
Complex times_i(Complex z) { return {-z.im, z.re}; }
Complex over_i(Complex z) { return {z.im, -z.re}; }

Value with_sign(Value size, Value model) { return select(signbit(model), -size, size); }

// On an axis the result must stay there, although the other factor is infinite.
Value times_or_zero(Value large, Value factor) {
  return select(factor == 0, factor, large * factor);
}

Complex from_polar(Value radius, Value phase) {
  return {radius * cos(phase), times_or_zero(radius, sin(phase))};
}

/// The absolute parts times 2^(2 k), with k chosen so that their hypotenuse neither overflows nor
/// is subnormal.
class Rescaled {
 public:
  explicit Rescaled(Complex z) : type_(z.re.type()) {
    const Value size = max(abs(z.re), abs(z.im));
    huge_ = size > 0x1p100;
    tiny_ = size < 0x1p-100;
    x = abs(z.re) * pick(0x1p-2, 0x1p60, 1);
    y = abs(z.im) * pick(0x1p-2, 0x1p60, 1);
  }
  Value unscaled_root(Value root) const { return root * pick(2, 0x1p-30, 1); }
  Value unscaled_log(Value logarithm) const { return logarithm + pick(2 * ln2, -60 * ln2, 0); }

  Value x, y;

 private:
  Value pick(double if_huge, double if_tiny, double otherwise) const {
    const Value usual = huge_.builder->constant(type_, otherwise);
    return select(huge_, if_huge, select(tiny_, if_tiny, usual));
  }

  Value huge_, tiny_;
  Type type_;
};

// log |z|, given |z|^2 - 1, which near the unit circle holds the digits that |z| has lost.
Value log_magnitude(Complex z, Value excess) {
  const Rescaled scaled(z);
  return select(abs(excess) < 0.5, 0.5 * log1p(excess),
                scaled.unscaled_log(log(hypot(scaled.x, scaled.y))));
}

}  // namespace

// Smith's method: dividing through by the larger part of `w` keeps the products in range.
Complex operator/(Complex z, Complex w) {
  const Value flat = abs(w.re) >= abs(w.im);
  const Complex top = select(flat, z, over_i(z)), bottom = select(flat, w, over_i(w));
  const Value ratio = select(bottom.im == 0, 0, bottom.im / bottom.re);
  const Value divisor = select(bottom.re == 0, 0, bottom.re + bottom.im * ratio);
  return {(top.re + top.im * ratio) / divisor, (top.im - top.re * ratio) / divisor};
}

Complex operator/(double x, Complex w) { return real_like(w, x) / w; }

Complex nan_to_num(Complex z, Complex nan, Complex posinf, Complex neginf) {
  return {nan_to_num(z.re, nan.re, posinf.re, neginf.re),
          nan_to_num(z.im, nan.re, posinf.re, neginf.re)};
}

Complex lerp(Complex from, Complex to, Complex weight) {
  const Value near_start = magnitude(weight) < 0.5;
  return select(near_start, weight, -1 + weight) * (to - from) + select(near_start, from, to);
}

// The larger part of the root comes from a sum, and the smaller from it, so nothing cancels.
Complex sqrt(Complex z) {
  const Rescaled scaled(z);
  const Value large = scaled.unscaled_root(sqrt(0.5 * (scaled.x + hypot(scaled.x, scaled.y))));
  const Value small = select(large == 0, 0, abs(z.im) / (2 * large));
  const Complex root = select(z.re < 0, Complex{small, large}, Complex{large, small});
  return select(isinf(z.im), Complex{abs(z.im), z.im}, Complex{root.re, with_sign(root.im, z.im)});
}

Complex power(Complex z, Complex w) {
  const Complex usual = select(~truth(z) & (w.re > 0), real_like(z, 0), exp(w * log(z)));
  return select(truth(w), usual, real_like(z, 1));
}

Complex exp(Complex z) { return from_polar(exp(z.re), z.im); }
Complex exp2(Complex z) { return from_polar(exp2(z.re), z.im * ln2); }

Complex expm1(Complex z) {
  const Value half_sine = sin(0.5 * z.im);
  return {expm1(z.re) * cos(z.im) - 2 * half_sine * half_sine, exp(z).im};
}

Complex log(Complex z) {
  const Value large = max(abs(z.re), abs(z.im)), small = min(abs(z.im), abs(z.re));
  return {log_magnitude(z, (large - 1) * (large + 1) + small * small), angle(z)};
}

Complex log2(Complex z) { return log(z) * std::numbers::log2e; }
Complex log10(Complex z) { return log(z) * std::numbers::log10e; }
Complex log1p(Complex z) {
  return {log_magnitude(1 + z, z.re * (2 + z.re) + z.im * z.im), angle(1 + z)};
}

Complex sinh(Complex z) { return {sinh(z.re) * cos(z.im), times_or_zero(cosh(z.re), sin(z.im))}; }
Complex cosh(Complex z) { return {cosh(z.re) * cos(z.im), times_or_zero(sinh(z.re), sin(z.im))}; }

// Kahan's form. Far from the imaginary axis its squares would overflow, and its limit is exact.
Complex tanh(Complex z) {
  const Value tangent = tan(z.im), secant2 = 1 + tangent * tangent, sine = sinh(z.re);
  const Value divisor = 1 + secant2 * sine * sine;
  const Complex near = {secant2 * sqrt(1 + sine * sine) * sine / divisor, tangent / divisor};
  const Complex far = {with_sign(constant_like(z.re, 1), z.re),
                       4 * tangent / secant2 * exp(-2 * abs(z.re))};
  return select(abs(z.re) > (z.re.type() == Type::F32 ? 10 : 20), far, near);
}

Complex sin(Complex z) { return over_i(sinh(times_i(z))); }
Complex cos(Complex z) { return cosh(times_i(z)); }
Complex tan(Complex z) { return over_i(tanh(times_i(z))); }

// Kahan's forms again: products of two roots, each of which takes its side of the cut.
Complex asin(Complex z) {
  const Complex left = sqrt(1 + -z), right = sqrt(1 + z);
  return {atan2(z.re, (left * right).re), asinh((conj(left) * right).im)};
}

Complex acos(Complex z) {
  const Complex left = sqrt(1 + -z), right = sqrt(1 + z);
  return {2 * atan2(left.re, right.re), asinh((conj(right) * left).im)};
}

Complex acosh(Complex z) {
  const Complex left = sqrt(-1 + z), right = sqrt(1 + z);
  return {asinh((conj(left) * right).re), 2 * atan2(left.im, right.re)};
}

Complex atanh(Complex z) { return (log1p(z) - log1p(-z)) * 0.5; }
Complex asinh(Complex z) { return over_i(asin(times_i(z))); }
Complex atan(Complex z) { return over_i(atanh(times_i(z))); }

Complex sigmoid(Complex z) { return 1 / (1 + exp(-z)); }
Complex silu(Complex z) { return z / (1 + exp(-z)); }

}  // namespace sinter::ops
