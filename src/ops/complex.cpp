// Complex arithmetic beyond the plain formulas.
#include "ops/complex.hpp"

#include <cmath>

namespace sinter::ops {
namespace {

Value sum_of_sizes(Complex z) { return abs(z.re) + abs(z.im); }

// A power of two for both operands of a division, so that Smith's sums neither lose digits among
// the subnormals nor overflow. If one operand is tiny and the other huge, the quotient is out of
// range anyway.
Value division_scale(Complex z, Complex w) {
  const double huge = by_precision(z.re, 0x1p100, 0x1p960);
  const Value least = min(sum_of_sizes(z), sum_of_sizes(w));
  const Value most = max(sum_of_sizes(z), sum_of_sizes(w));
  const Value overflows = (most == INFINITY) & (least > 1 / huge);
  return select(most < huge, by_precision(z.re, 0x1p26, 0x1p55),
                select(overflows, 0.5, constant_like(z.re, 1)));
}

}  // namespace

// Smith's method: dividing through by the larger part of `w` keeps the products in range.
//
// As in C99, a value with one infinite part is an infinity, whatever the other part. A finite value
// over it is 0, and over a finite value it stays infinite. So where the terms with the ratio would
// make both parts NaN, they are left out.
Complex operator/(Complex z, Complex w) {
  const Value flat = (abs(w.re) >= abs(w.im)) | isinf(w.re), by_zero = sum_of_sizes(w) == 0;
  const Complex turned = select(flat, w, over_i(w));
  // Taken before scaling, so that it leaves the loop if `w` is a number.
  const Value slope = turned.im / turned.re, ratio = select(isinf(w) & isnan(slope), 0, slope);

  const Value scale = division_scale(z, w);
  const Complex top = select(flat, z, over_i(z)) * scale, bottom = turned * scale;
  const Complex sums = {top.re + top.im * ratio, top.im - top.re * ratio};
  const Value divisor = select(isinf(w), turned.re, bottom.re + bottom.im * ratio);
  const Value lost = isinf(z) & isnan(sums.re) & isnan(sums.im);
  return select(by_zero | lost, top, sums) / select(by_zero, 0, divisor);
}

Complex operator/(double x, Complex w) { return real_like(w, x) / w; }

// The square leaves the range before its reciprocal does.
Complex inverse_square(Complex z) {
  const double limit = by_precision(z.re, 0x1p50, 0x1p400);
  const double factor = by_precision(z.re, 0x1p90, 0x1p600);
  const Value size = sum_of_sizes(z), one = constant_like(size, 1);
  const Value scale = select(size > limit, 1 / factor, select(size < 1 / limit, factor, one));
  const Complex scaled = z * scale;
  return select(isinf(z), real_like(z, 0), 1 / (scaled * scaled) * scale * scale);
}

Complex nan_to_num(Complex z, Complex nan, Complex posinf, Complex neginf) {
  return {nan_to_num(z.re, nan.re, posinf.re, neginf.re),
          nan_to_num(z.im, nan.re, posinf.re, neginf.re)};
}

// As for real operands, ends whose distance overflows are halved.
Complex lerp(Complex from, Complex to, Complex weight) {
  const Value near_start = magnitude(weight) < 0.5, wide = isinf(to - from);
  const Value one = constant_like(from.re, 1), scale = select(wide, 0.5, one);
  const Complex start = from * scale, end = to * scale;
  const Complex share = select(near_start, weight, -1 + weight) * (end - start);
  return (share + select(near_start, start, end)) * select(wide, 2, one);
}

// Equal real parts differ by 0 also when they are infinite.
Complex logaddexp(Complex z, Complex w) {
  const Value is_below = z.re < w.re;
  const Complex low = select(is_below, z, w), high = select(is_below, w, z);
  const Complex gap{select(z.re == w.re, 0, low.re - high.re), low.im - high.im};
  return high + log1p(exp(gap));
}

}  // namespace sinter::ops
