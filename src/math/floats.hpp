// The layout of floats, and the small steps that math functions are made of.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "math/lanes.hpp"

namespace sinter::math {

template <class T>
struct Format {
  using Signed = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
  using Unsigned = std::make_unsigned_t<Signed>;

  static constexpr int kWidth = 8 * sizeof(T);
  static constexpr int kFractionBits = std::numeric_limits<T>::digits - 1;
  static constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr Unsigned kSignBit = Unsigned{1} << (kWidth - 1);
  static constexpr Unsigned kFractionMask = (Unsigned{1} << kFractionBits) - 1;

  static constexpr T kInfinity = std::numeric_limits<T>::infinity();
  static constexpr T kNan = std::numeric_limits<T>::quiet_NaN();
  static constexpr T kSmallestNormal = std::numeric_limits<T>::min();
  static constexpr T kLargest = std::numeric_limits<T>::max();
  /// From here on every value is an integer.
  static constexpr T kAllWhole = Unsigned{1} << kFractionBits;
  /// Adding this rounds a much smaller value to an integer, which is then in the sum's low bits.
  static constexpr T kRounder = kAllWhole * 3 / 2;
};

template <Lanes V>
using FormatOf = Format<typename V::Element>;
template <Lanes V>
using Bits = As<typename FormatOf<V>::Unsigned, V>;
template <Lanes V>
inline constexpr bool kIsSingle = sizeof(typename V::Element) == 4;

/// The constant for V's precision.
template <Lanes V>
consteval typename V::Element pick(double for_float, double for_double) {
  return static_cast<typename V::Element>(kIsSingle<V> ? for_float : for_double);
}

template <Lanes V>
SINTER_LANEWISE Bits<V> bits_of(const V& x) {
  return bitcast<typename FormatOf<V>::Unsigned>(x);
}

template <Lanes I>
SINTER_LANEWISE auto from_bits(const I& bits) {
  return bitcast<std::conditional_t<kIsSingle<I>, float, double>>(bits);
}

template <Lanes V>
SINTER_LANEWISE Bits<V> sign_bit(const V& x) {
  return bits_of(x) & Bits<V>(FormatOf<V>::kSignBit);
}

/// copysign, for a `size` whose sign bit is clear.
template <Lanes V>
SINTER_LANEWISE V with_sign_of(const V& size, const V& x) {
  return from_bits(bits_of(size) | sign_bit(x));
}

/// A number with about twice V's precision: `high` and the much smaller `low` added up.
template <Lanes V>
struct Wide {
  V high, low;
};

template <Lanes V>
SINTER_LANEWISE Wide<V> exact_sum(const V& a, const V& b) {
  const V sum = a + b;
  const V from_b = sum - a;
  const V lost_of_a = a - (sum - from_b);
  return {sum, lost_of_a + (b - from_b)};
}

}  // namespace sinter::math
