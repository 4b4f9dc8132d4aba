// exp, exp2 and expm1. Each splits its result into 2^n and a factor near 1.
#pragma once

#include <numbers>

#include "math/floats.hpp"

namespace sinter::math {
namespace detail {

/// ln 2 in two parts. The first is short enough for its product with any exponent to be exact.
template <Lanes V>
inline constexpr auto kLn2High = pick<V>(0x1.62e4p-1, 0x1.62e42fefa38p-1);
template <Lanes V>
inline constexpr auto kLn2Low = pick<V>(0x1.7f7d1cp-20, 0x1.ef35793c7673p-45);

/// An integer n, kept so that 2^(n + Lift) is one shift away.
template <Lanes V, int Lift = 0>
struct Exponent {
  using T = typename V::Element;
  static constexpr T kOffset = Format<T>::kRounder + Format<T>::kBias + Lift;
  /// What a factor must be scaled by to undo the lift.
  static constexpr T kDrop = two_to<T>(-Lift);

  V shifted;  ///< n + kOffset

  SINTER_LANEWISE static Exponent nearest(const V& x) { return {x + kOffset}; }
  SINTER_LANEWISE static Exponent nearest(const V& x, T factor) {
    return {fma(x, factor, kOffset)};
  }

  SINTER_LANEWISE V value() const { return shifted - kOffset; }
  SINTER_LANEWISE V power() const { return power_of(shifted); }

  /// factor * power(), for an n at which power() alone would overflow.
  SINTER_LANEWISE V times_large_power(const V& factor) const {
    return factor * power_of(shifted - 96) * T(0x1p96);
  }

  SINTER_LANEWISE static V power_of(const V& shifted) {
    return from_bits(bits_of(shifted) << Format<T>::kFractionBits);
  }
};

/// With this lift, one multiplication reaches every subnormal result and 0, so underflow needs no
/// branch. Masked softmax is full of it. The largest results take the rare path instead.
template <Lanes V>
using LiftedExponent = Exponent<V, FormatOf<V>::kFractionBits + 2>;

/// The n whose lifted power is 0, and the range of n that scale() takes its usual path for.
template <Lanes V>
inline constexpr auto kLowestExponent = pick<V>(-152, -1077);
template <Lanes V>
inline constexpr auto kHighestUsualExponent = pick<V>(101, 968);
/// The same lowest limit for an argument of exp.
template <Lanes V>
inline constexpr auto kLowestLog = kLowestExponent<V> * std::numbers::ln2_v<typename V::Element>;

/// The careful path of a function that grows like factor * 2^n.
template <Lanes V, int Lift>
SINTER_LANEWISE V scale_large(const V& factor, const Exponent<V, Lift>& n) {
  return select(n.value() > FormatOf<V>::kBias + 3, FormatOf<V>::kInfinity,
                n.times_large_power(factor));
}

/// `dropped`, a factor near 1 times kDrop, times 2^n.
template <Lanes V>
SINTER_LANEWISE V scale(const V& dropped, const LiftedExponent<V>& n) {
  const V usual = dropped * n.power();
  const auto large = n.shifted > n.kOffset + kHighestUsualExponent<V>;
  return rarely(
      large, [&] { return usual; }, [&] { return select(large, scale_large(dropped, n), usual); });
}

/// x - n ln 2
template <Lanes V>
SINTER_LANEWISE V less_multiple_of_ln2(const V& x, const V& n) {
  return fma(n, -kLn2Low<V>, fma(n, -kLn2High<V>, x));
}

/// exp(r) * scale, for r within ln(2) / 2 of 0.
template <Lanes V>
SINTER_LANEWISE V exp_near_zero(const V& r, typename V::Element scale) {
  return fma(fma(polynomial(r, FitOf<V>::kExp, scale), r, scale), r, scale);
}

}  // namespace detail

template <Lanes V>
SINTER_LANEWISE V exp(const V& x) {
  const V clamped = max(detail::kLowestLog<V>, x);
  const auto n = detail::LiftedExponent<V>::nearest(clamped, std::numbers::log2e);
  const V r = detail::less_multiple_of_ln2(clamped, n.value());
  return detail::scale(detail::exp_near_zero(r, n.kDrop), n);
}

template <Lanes V>
SINTER_LANEWISE V exp2(const V& x) {
  const V clamped = max(detail::kLowestExponent<V>, x);
  const auto n = detail::LiftedExponent<V>::nearest(clamped);
  const V r = clamped - n.value();
  return detail::scale(fma(polynomial(r, FitOf<V>::kExp2, n.kDrop), r, n.kDrop), n);
}

template <Lanes V>
SINTER_LANEWISE V expm1(const V& x) {
  const V clamped = max(-40, x);
  const auto n = detail::Exponent<V>::nearest(clamped, std::numbers::log2e);
  const V r = detail::less_multiple_of_ln2(clamped, n.value());
  const V less_one = fma(polynomial(r, FitOf<V>::kExpm1), r * r, r);
  const V power = n.power();
  const V usual = from_bits(bits_of(fma(power, less_one, power - 1)) | sign_bit(x));  // keeps -0
  const auto large = x > pick<V>(87, 708);
  return rarely(
      large, [&] { return usual; },
      [&] { return select(large, detail::scale_large(less_one + 1, n), usual); });
}

}  // namespace sinter::math
