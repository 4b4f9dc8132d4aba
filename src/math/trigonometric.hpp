// sin, cos, tan and their inverses.
#pragma once

#include <numbers>

#include "math/floats.hpp"
#include "math/helpers.hpp"

namespace sinter::math {
namespace detail {

/// x - n pi scale, where `scale` is a power of two. It keeps -0, as pi's parts are all positive.
template <Lanes V>
SINTER_LANEWISE V less_multiple_of_pi(const V& x, const V& n, typename V::Element scale = 1) {
  const auto& pi = FitOf<V>::kPiParts;
  return fma(n, -pi[2] * scale, fma(n, -pi[1] * scale, fma(n, -pi[0] * scale, x)));
}

/// The sign bit if an integer that has had kRounder added is odd.
template <Lanes V>
SINTER_LANEWISE Bits<V> sign_if_odd(const V& shifted) {
  return bits_of(shifted) << (FormatOf<V>::kWidth - 1);
}

/// What the helper `Goal` gives, for an x of either sign that is not huge.
template <Helper Goal, Lanes V>
SINTER_LANEWISE V reduce_moderate(const V& x) {
  constexpr auto kRounder = FormatOf<V>::kRounder;
  if constexpr (Goal == Helper::SineAngle64) {
    const V shifted = fma(x, std::numbers::inv_pi, kRounder);
    return flip_sign(less_multiple_of_pi(x, shifted - kRounder), sign_if_odd(shifted));
  } else if constexpr (Goal == Helper::CosineAngle64) {
    const V shifted = fma(abs(x), std::numbers::inv_pi, 0.5) + kRounder;
    return flip_sign(less_multiple_of_pi(abs(x), (shifted - kRounder) - 0.5), sign_if_odd(shifted));
  } else {
    const V shifted = fma(x, 2 * std::numbers::inv_pi, kRounder);
    if constexpr (Goal == Helper::TangentIsInverted64) return from_bits(sign_if_odd(shifted) >> 1);
    return less_multiple_of_pi(x, shifted - kRounder, 0.5);
  }
}

/// The same for any x. Huge floats are reduced as doubles, and huge doubles by the helper.
template <Helper Goal, Lanes V>
SINTER_LANEWISE V reduce(const V& x) {
  const V usual = reduce_moderate<Goal>(x);
  const auto huge = abs(x) > pick<V>(0x1p18, 0x1p40);
  return rarely(
      huge, [&] { return usual; },
      [&] {
        if constexpr (kIsSingle<V>) {
          return select(huge, convert<float>(reduce<Goal>(convert<double>(x))), usual);
        } else {
          return select(huge, call_helper(Goal, x, x), usual);
        }
      });
}

/// asin(size) up to 1/2, and beyond that asin(sqrt((1 - size) / 2)), which is acos(size) / 2.
template <Lanes V>
SINTER_LANEWISE V folded_asin(const V& size) {
  const V square = min(size * size, fma(size, -0.5, 0.5));
  const V root = select(size > 0.5, sqrt(square), size);
  return fma(polynomial(square, FitOf<V>::kAsin), square * root, root);
}

/// The angle whose tangent is `ratio`, from 0 to 1, or where `inverted` its reciprocal.
template <Lanes V, class Mask>
SINTER_LANEWISE V atan_of_ratio(const V& ratio, const Mask& inverted) {
  const V square = ratio * ratio;
  const V angle = fma(polynomial(square, FitOf<V>::kAtan), square * ratio, ratio);
  return select(inverted, std::numbers::pi / 2 - angle, angle);
}

}  // namespace detail

template <Lanes V>
SINTER_LANEWISE V sin(const V& x) {
  const V r = detail::reduce<Helper::SineAngle64>(x);
  return odd_polynomial(r, r * r, FitOf<V>::kSin);
}

template <Lanes V>
SINTER_LANEWISE V cos(const V& x) {
  const V r = detail::reduce<Helper::CosineAngle64>(x);
  return odd_polynomial(r, r * r, FitOf<V>::kSin);
}

template <Lanes V>
SINTER_LANEWISE V tan(const V& x) {
  const V r = detail::reduce<Helper::TangentAngle64>(x);
  const auto inverted = detail::reduce<Helper::TangentIsInverted64>(x) != 0;
  const V square = r * r;
  const V above = odd_polynomial(r, square, FitOf<V>::kTanAbove);
  const V below = fma(polynomial(square, FitOf<V>::kTanBelow), square, 1);
  return select(inverted, -below, above) / select(inverted, above, below);
}

template <Lanes V>
SINTER_LANEWISE V asin(const V& x) {
  const V size = abs(x);
  const V angle = detail::folded_asin(size);
  return with_sign_of(select(size > 0.5, fma(angle, -2, std::numbers::pi / 2), angle), x);
}

template <Lanes V>
SINTER_LANEWISE V acos(const V& x) {
  const V size = abs(x);
  const V angle = with_sign_of(detail::folded_asin(size), x);
  const V steep = fma(angle, 2, select(x < 0, std::numbers::pi, V(0)));
  return select(size > 0.5, steep, std::numbers::pi / 2 - angle);
}

template <Lanes V>
SINTER_LANEWISE V atan(const V& x) {
  const V size = abs(x);
  const auto steep = size > 1;
  return with_sign_of(detail::atan_of_ratio(select(steep, 1 / size, size), steep), x);
}

template <Lanes V>
SINTER_LANEWISE V atan2(const V& y, const V& x) {
  const V rise = abs(y), run = abs(x);
  // min and max give their second operand for a NaN, so either's reaches the quotient.
  const V quotient = min(run, rise) / max(rise, run);
  const V ratio = select(rise == run, select(run == 0, 0, V(1)), quotient);
  const V angle = detail::atan_of_ratio(ratio, rise > run);
  const auto leftward = bitcast<typename FormatOf<V>::Signed>(x) < 0;
  return with_sign_of(select(leftward, std::numbers::pi - angle, angle), y);
}

}  // namespace sinter::math
