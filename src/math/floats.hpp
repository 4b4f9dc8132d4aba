// The layout of floats, and the small pieces that math functions are made of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "math/coefficients.hpp"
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
using FitOf = Fit<typename V::Element>;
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
  return bits_of(x) & FormatOf<V>::kSignBit;
}

template <Lanes V>
SINTER_LANEWISE auto is_nan(const V& x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

/// copysign, for a `size` whose sign bit is clear.
template <Lanes V>
SINTER_LANEWISE V with_sign_of(const V& size, const V& x) {
  return from_bits(bits_of(size) | sign_bit(x));
}

/// Negates x where `flips`, which has no other bit set, has the sign bit.
template <Lanes V>
SINTER_LANEWISE V flip_sign(const V& x, const Bits<V>& flips) {
  return from_bits(bits_of(x) ^ flips);
}

/// 2^n, for a constant n.
template <class T>
constexpr T two_to(int n) {
  T power = 1;
  for (; n > 0; --n) power *= 2;
  for (; n < 0; ++n) power /= 2;
  return power;
}

/// terms[0] + terms[1] x + terms[2] x^2 and so on, times `scale`, a power of two.
template <Lanes V, class T, size_t N>
SINTER_LANEWISE V polynomial(const V& x, const T (&terms)[N], std::type_identity_t<T> scale = 1) {
  // A long chain would leave the CPU waiting, so the high terms form two, in x^2.
  constexpr int kChained = N > 10 ? 2 + N % 2 : N - 1;
  V sum = terms[N - 1] * scale;
  if constexpr (N > 10) {
    const V square = x * x;
    V other = terms[N - 2] * scale;
#pragma GCC unroll 16
    for (int i = N - 4; i >= kChained; i -= 2) {
      sum = fma(sum, square, terms[i + 1] * scale);
      other = fma(other, square, terms[i] * scale);
    }
    sum = fma(sum, x, other);
  }
#pragma GCC unroll 16
  for (int i = kChained - 1; i >= 0; --i) sum = fma(sum, x, terms[i] * scale);
  return sum;
}

/// x + x^3 terms(square), where `square` is x^2. With a negative first term it keeps -0.
template <Lanes V, class T, size_t N>
SINTER_LANEWISE V odd_polynomial(const V& x, const V& square, const T (&terms)[N]) {
  return fma(polynomial(square, terms), fma(square, x, 0), x);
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

/// `large` must be 0 or have no smaller exponent than `small`.
template <Lanes V>
SINTER_LANEWISE Wide<V> exact_ordered_sum(const V& large, const V& small) {
  const V sum = large + small;
  return {sum, (large - sum) + small};
}

template <Lanes V>
SINTER_LANEWISE Wide<V> exact_product(const V& a, const V& b) {
  const V product = a * b;
  return {product, fma(a, b, -product)};
}

}  // namespace sinter::math
