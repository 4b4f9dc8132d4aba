// The complex functions that have branch cuts: sqrt, log and the inverses that are made of them.
#include <cmath>

#include "ops/complex.hpp"

namespace sinter::ops {
namespace {

using std::numbers::ln2, std::numbers::pi;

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

/// One part of asin, acos and acosh is an angle and the other a logarithm, and far from 0 only the
/// logarithm depends on |z|. So an argument whose modulus might overflow is moved in along its ray.
class MovedIn {
 public:
  explicit MovedIn(Complex far) : infinite_(isinf(far)) {
    const double limit = by_precision(far.re, 0x1p127, 0x1p1023);
    huge_ = max(abs(far.re), abs(far.im)) >= limit;
    const Value scale = select(infinite_, 0, select(huge_, 0.25, constant_like(far.re, 1)));
    const auto move = [&](Value part) {
      return select(isinf(part), with_sign(constant_like(part, 0x1p100), part), part * scale);
    };
    z = {move(far.re), move(far.im)};
  }

  /// The size of the logarithmic part at the first argument, from its hyperbolic sine at `z`.
  Value logarithm(Value sine) const {
    const Value size = asinh(abs(sine));
    return select(infinite_, INFINITY, select(huge_, size + 2 * ln2, size));
  }

  Complex z;

 private:
  Value infinite_, huge_;
};

// The real part of atanh |z|, as log(1 + 4 |x| / ((1 - |x|)^2 + y^2)) / 4. It does not cancel, but
// it overflows near the poles.
Value atanh_size_off_poles(Complex z) {
  const Value x = abs(z.re), half_distance = hypot(0.5 * (1 - x), 0.5 * z.im);
  return select(isinf(z) | (x == 0), 0, 0.25 * log1p(x / half_distance / half_distance));
}

}  // namespace

// The larger part of the root comes from a sum, and the smaller from it, so nothing cancels.
Complex sqrt(Complex z) {
  const Rescaled scaled(z);
  const Value large = scaled.unscaled_root(sqrt(0.5 * (scaled.x + hypot(scaled.x, scaled.y))));
  const Value small = select(large == 0, 0, abs(z.im) / (2 * large));
  const Complex root = select(z.re < 0, Complex{small, large}, Complex{large, small});
  return select(isinf(z.im), Complex{abs(z.im), z.im}, Complex{root.re, with_sign(root.im, z.im)});
}

Complex log(Complex z) {
  const Value large = max(abs(z.re), abs(z.im)), small = min(abs(z.im), abs(z.re));
  return {log_magnitude(z, (large - 1) * (large + 1) + small * small), angle(z)};
}

Complex log2(Complex z) { return log(z) * constant_like(z.re, std::numbers::log2e); }
Complex log10(Complex z) { return log(z) * constant_like(z.re, std::numbers::log10e); }
Complex log1p(Complex z) {
  return {log_magnitude(1 + z, z.re * (2 + z.re) + z.im * z.im), angle(1 + z)};
}

// Kahan's forms: products of two roots, each of which takes its side of the cut. On the imaginary
// axis the angle is known, even if the other part is NaN.
Complex asin(Complex z) {
  const MovedIn moved(z);
  const Complex left = sqrt(1 + -moved.z), right = sqrt(1 + moved.z);
  return {select(z.re == 0, z.re, atan2(moved.z.re, (left * right).re)),
          with_sign(moved.logarithm((conj(left) * right).im), z.im)};
}

Complex acos(Complex z) {
  const MovedIn moved(z);
  const Complex left = sqrt(1 + -moved.z), right = sqrt(1 + moved.z);
  return {select(z.re == 0, pi / 2, 2 * atan2(left.re, right.re)),
          -with_sign(moved.logarithm((conj(right) * left).im), z.im)};
}

Complex acosh(Complex z) {
  const MovedIn moved(z);
  const Complex left = sqrt(-1 + moved.z), right = sqrt(1 + moved.z);
  return {moved.logarithm((conj(left) * right).re),
          with_sign(select(z.re == 0, pi / 2, 2 * atan2(abs(left.im), right.re)), z.im)};
}

// Half the difference of two logarithms, whose real parts cancel away from the poles at 1 and -1.
Complex atanh(Complex z) {
  const Complex above = log1p(z), below = log1p(-z), twice = above - below;
  const Value distinct = 4 * abs(twice.re) >= abs(above.re) + abs(below.re);
  const Value size = select(distinct, 0.5 * abs(twice.re), atanh_size_off_poles(z));
  const Value right_angle = with_sign(constant_like(z.im, pi / 2), z.im);
  return {with_sign(size, z.re), select(isinf(z.im), right_angle, 0.5 * twice.im)};
}

Complex asinh(Complex z) { return swapped(asin(swapped(z))); }
Complex atan(Complex z) { return swapped(atanh(swapped(z))); }

}  // namespace sinter::ops
