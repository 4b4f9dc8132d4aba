// The formulas of the op table on complex values, as primitives on their parts.
#pragma once

#include "ops/real.hpp"

namespace sinter::ops {

/// Beside a complex operand, a real one (a condition, a setting) has no `im`.
struct Complex {
  Value re, im;
};

inline Complex real_like(Complex model, double x) {
  return {constant_like(model.re, x), constant_like(model.re, 0)};
}

inline Complex operator-(Complex z) { return {-z.re, -z.im}; }
inline Complex operator+(Complex z, Complex w) { return {z.re + w.re, z.im + w.im}; }
inline Complex operator-(Complex z, Complex w) { return {z.re - w.re, z.im - w.im}; }
inline Complex operator*(Complex z, Complex w) {
  return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}
// A real operand has no imaginary zero, which would lose signs and turn infinities into NaN.
inline Complex operator+(double x, Complex z) { return {x + z.re, z.im}; }
inline Complex operator*(Complex z, Value x) { return {z.re * x, z.im * x}; }
inline Complex operator/(Complex z, Value x) { return {z.re / x, z.im / x}; }
Complex operator/(Complex z, Complex w);
Complex operator/(double x, Complex w);
inline Value operator==(Complex z, Complex w) { return (z.re == w.re) & (z.im == w.im); }
inline Value operator!=(Complex z, Complex w) { return (z.re != w.re) | (z.im != w.im); }

inline Complex plus(Complex z, Complex w) { return z + w; }
inline Complex times(Complex z, Complex w) { return z * w; }
inline Complex times_plus(Complex z, Complex w, Complex addend) { return z * w + addend; }
inline Complex conj(Complex z) { return {z.re, -z.im}; }
inline Complex times_i(Complex z) { return {-z.im, z.re}; }
inline Complex over_i(Complex z) { return {z.im, -z.re}; }
/// i conj(z). On both sides of an odd function, it turns sinh into sin, asin into asinh and so on.
inline Complex swapped(Complex z) { return {z.im, z.re}; }
inline Value magnitude(Complex z) { return hypot(z.re, z.im); }
inline Value angle(Complex z) { return atan2(z.im, z.re); }

inline Value truth(Complex z) { return z.im ? truth(z.re) | truth(z.im) : truth(z.re); }
inline Value isnan(Complex z) { return isnan(z.re) | isnan(z.im); }
inline Value isinf(Complex z) { return isinf(z.re) | isinf(z.im); }
inline Value isfinite(Complex z) { return isfinite(z.re) & isfinite(z.im); }

inline Complex select(Value condition, Complex z, Complex w) {
  return {select(condition, z.re, w.re), select(condition, z.im, w.im)};
}
Complex inverse_square(Complex z);
inline Complex sign(Complex z) { return select(truth(z), z / magnitude(z), real_like(z, 0)); }
Complex nan_to_num(Complex z, Complex nan, Complex posinf, Complex neginf);
Complex lerp(Complex from, Complex to, Complex weight);
Complex logaddexp(Complex z, Complex w);

// Special values and branch cuts are those of C99's Annex G: the sign of a zero picks the side.
Complex sqrt(Complex z);
Complex power(Complex z, Complex w);
Complex exp(Complex z);
Complex exp2(Complex z);
Complex expm1(Complex z);
Complex log(Complex z);
Complex log2(Complex z);
Complex log10(Complex z);
Complex log1p(Complex z);
Complex sin(Complex z);
Complex cos(Complex z);
Complex tan(Complex z);
Complex asin(Complex z);
Complex acos(Complex z);
Complex atan(Complex z);
Complex sinh(Complex z);
Complex cosh(Complex z);
Complex tanh(Complex z);
Complex asinh(Complex z);
Complex acosh(Complex z);
Complex atanh(Complex z);
Complex sigmoid(Complex z);
Complex silu(Complex z);

inline Complex sinc(Complex z) {
  const Complex turned = z * constant_like(z.re, std::numbers::pi);
  return select(truth(z), sin(turned) / turned, real_like(z, 1));
}

}  // namespace sinter::ops
