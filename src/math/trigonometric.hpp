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

/// `usual`, except that angles too large for less_multiple_of_pi() get a helper's answer, negated
/// where `signed_like` is negative.
template <Lanes V>
SINTER_LANEWISE V unless_huge(const V& size, const V& usual, Helper helper,
                              const V& signed_like = 0) {
  const auto huge = size > pick<V>(0x1p18, 0x1p40);
  return rarely(
      huge, [&] { return usual; },
      [&] {
        if constexpr (kIsSingle<V>) {
          const auto wide = convert<double>(size);
          const V exact = convert<float>(call_helper(helper, wide, wide));
          return select(huge, flip_sign(exact, sign_bit(signed_like)), usual);
        } else {
          const V exact = call_helper(helper, size, size);
          return select(huge, flip_sign(exact, sign_bit(signed_like)), usual);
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
  constexpr auto kRounder = FormatOf<V>::kRounder;
  const V shifted = fma(x, std::numbers::inv_pi, kRounder);
  const V rest = detail::less_multiple_of_pi(x, shifted - kRounder);
  const V usual = flip_sign(rest, detail::sign_if_odd(shifted));
  const V r = detail::unless_huge(abs(x), usual, Helper::SineAngle64, x);
  return odd_polynomial(r, r * r, FitOf<V>::kSin);
}

template <Lanes V>
SINTER_LANEWISE V cos(const V& x) {
  constexpr auto kRounder = FormatOf<V>::kRounder;
  const V size = abs(x);
  const V shifted = fma(size, std::numbers::inv_pi, 0.5) + kRounder;
  const V rest = detail::less_multiple_of_pi(size, (shifted - kRounder) - 0.5);
  const V usual = flip_sign(rest, detail::sign_if_odd(shifted));
  const V r = detail::unless_huge(size, usual, Helper::CosineAngle64);
  return odd_polynomial(r, r * r, FitOf<V>::kSin);
}

template <Lanes V>
SINTER_LANEWISE V tan(const V& x) {
  constexpr auto kRounder = FormatOf<V>::kRounder;
  const V size = abs(x);
  const V shifted = fma(x, 2 * std::numbers::inv_pi, kRounder);
  const V rest = detail::less_multiple_of_pi(x, shifted - kRounder, 0.5);
  const V r = detail::unless_huge(size, rest, Helper::TangentAngle64, x);
  const V odd = from_bits(detail::sign_if_odd(shifted) >> 1);  // 2 or 0
  const auto inverted = detail::unless_huge(size, odd, Helper::TangentIsInverted64) > 0;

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
