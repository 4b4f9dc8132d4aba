// The complex exp and the functions that are made of it. Each part of such a result is a function
// of the real part, which may grow past the type's range, times a sine or a cosine.
#include <cmath>
#include <functional>

#include "ops/complex.hpp"

namespace sinter::ops {
namespace {

using std::numbers::ln2;

/// Splits e^x into e^rest and two factors. They are 1 until e^x overflows, and then keep e^rest
/// finite for as long as the product with the least subnormal is. A rest that has been lowered is
/// still so large that sinh, cosh and expm1 grow like exp there.
class Growth {
 public:
  static Growth of_exp(Value x) { return natural(x, log_of_largest(x)); }
  static Growth of_cosh(Value x) { return natural(abs(x), log_of_largest(x) + ln2); }
  static Growth of_exp2(Value x) {
    const double shift = by_precision(x, 100, 700);
    return {x, by_precision(x, 127, 1023), shift, std::ldexp(1, static_cast<int>(shift))};
  }

  /// `size`, a function of `rest`, times `wave` and the factors. The wave is lifted first, as it
  /// may be subnormal.
  Value operator()(Value size, Value wave) const { return size * (wave * first_) * last_; }
  Complex divide(Complex z) const { return z * (1 / first_) * (1 / last_); }

  Value rest;

 private:
  // Past `limit`, and again a `shift` later, x is lowered by that shift, which is worth `factor`.
  Growth(Value x, double limit, double shift, double factor) {
    const Value far = x > limit, farther = x > limit + shift, one = constant_like(x, 1);
    rest = x - select(farther, 2 * shift, select(far, shift, constant_like(x, 0)));
    first_ = select(far, factor, one);
    last_ = select(farther, factor, one);
  }

  // The shifts are integers, so lowering is exact, and the types happen to hold their powers
  // closely.
  static Growth natural(Value x, double limit) {
    return {x, limit, by_precision(x, 60, 503),
            by_precision(x, 0x1.79dbc9dc53c66p86, 0x1.98e67ed111611p725)};
  }

  Value first_, last_;
};

// On the real axis a result stays there, although the other factor of `product` is infinite or NaN.
Value unless_on_axis(Value sine, Value product) { return select(sine == 0, sine, product); }

// Where the real part is infinite, a result's size is known even if its direction is not.
Value lacks_direction(Complex z) { return isinf(z.re) & isnan(cos(z.im)); }

// The zero with the sign of an infinity, or +0 for a NaN.
Value zero_beside(Value x) { return select(x < 0, -0.0, constant_like(x, 0)); }

// exp(z) from its size, with `times` to multiply that by a sine or a cosine.
Complex from_polar(Complex z, Value size, const auto& times) {
  const Value sine = sin(z.im), lost = lacks_direction(z);
  return {select(lost, size, times(size, cos(z.im))),
          select(lost & (size == 0), zero_beside(z.im), unless_on_axis(sine, times(size, sine)))};
}

// numerator / (1 + exp(-z)). Where the power overflows the 1 is lost, and the factors come out.
Complex logistic(Complex numerator, Complex z) {
  const Growth growth = Growth::of_exp(-z.re);
  return growth.divide(numerator / (1 + from_polar(-z, exp(growth.rest), std::multiplies{})));
}

// C99's product: where the plain formula leaves nothing of an infinite factor, the directions of
// the factors decide.
Complex product_keeping_infinity(Complex z, Complex w) {
  const auto direction = [](Complex factor) {
    const auto part = [&](Value x) {
      return select(isinf(x), sign(x), select(isinf(factor) | isnan(x), 0, x));
    };
    return Complex{part(factor.re), part(factor.im)};
  };
  const Complex plain = z * w;
  const Value lost = isnan(plain.re) & isnan(plain.im) & (isinf(z) | isinf(w));
  return select(lost, direction(z) * direction(w) * constant_like(z.re, INFINITY), plain);
}

}  // namespace

Complex exp(Complex z) {
  const Growth grow = Growth::of_exp(z.re);
  return from_polar(z, exp(grow.rest), grow);
}

Complex exp2(Complex z) {
  const Growth grow = Growth::of_exp2(z.re);
  const Value size = exp2(grow.rest);
  const Complex usual = from_polar({z.re, z.im * ln2}, size, grow);
  // A subnormal angle would lose its digits, so ln 2 goes into the other factor.
  const Value tiny = (abs(z.im) < by_precision(z.im, 0x1p-125, 0x1p-1021)) & (z.im != 0);
  return {usual.re, select(tiny, grow(size * ln2, z.im), usual.im)};
}

Complex expm1(Complex z) {
  const Growth grow = Growth::of_exp(z.re);
  const Value size = expm1(grow.rest), half_sine = sin(0.5 * z.im);
  const Value usual = grow(size, cos(z.im)) - 2 * half_sine * half_sine;
  return {select(lacks_direction(z), size, usual), exp(z).im};
}

Complex power(Complex z, Complex w) {
  const Complex exponent = product_keeping_infinity(w, log(z));
  // A power that underflows is 0 even if its angle has overflowed.
  const Value vanishes = exponent.re < -2 * log_of_largest(z.re);
  const Complex usual = exp(Complex{select(vanishes, -INFINITY, exponent.re), exponent.im});
  return select(truth(w), usual, real_like(z, 1));
}

Complex sinh(Complex z) {
  const Growth grow = Growth::of_cosh(z.re);
  const Value sine = sin(z.im), cosine = cos(z.im);
  const Value size = select((z.re == 0) & isnan(cosine), 0, grow(sinh(grow.rest), cosine));
  return {select(lacks_direction(z), INFINITY, with_sign(size, z.re)),
          unless_on_axis(sine, grow(cosh(grow.rest), sine))};
}

Complex cosh(Complex z) {
  const Growth grow = Growth::of_cosh(z.re);
  const Value sine = sin(z.im), cosine = cos(z.im);
  const Value odd = with_sign(unless_on_axis(sine, grow(sinh(grow.rest), sine)), z.re);
  return {select(lacks_direction(z), INFINITY, grow(cosh(grow.rest), cosine)),
          select((z.re == 0) & isnan(cosine), 0, odd)};
}

// Kahan's form. Far from the imaginary axis its squares would overflow, and its limit is exact.
Complex tanh(Complex z) {
  const Value tangent = tan(z.im), secant2 = 1 + tangent * tangent, sine = sinh(z.re);
  const Value divisor = 1 + secant2 * sine * sine;
  const Complex near = {select(z.re == 0, z.re, secant2 * sqrt(1 + sine * sine) * sine / divisor),
                        unless_on_axis(z.im, tangent / divisor)};
  const Value aimless = isnan(tangent), fading = 4 * tangent / secant2 * exp(-2 * abs(z.re));
  const Complex far = {select(z.re < 0, -1, constant_like(z.re, 1)),
                       select(aimless, zero_beside(z.im), fading)};
  return select(select(aimless, isinf(z.re), abs(z.re) > by_precision(z.re, 10, 20)), far, near);
}

Complex sin(Complex z) { return swapped(sinh(swapped(z))); }
Complex cos(Complex z) { return cosh(times_i(z)); }
Complex tan(Complex z) { return swapped(tanh(swapped(z))); }

Complex sigmoid(Complex z) { return logistic(real_like(z, 1), z); }
Complex silu(Complex z) { return logistic(z, z); }

}  // namespace sinter::ops
