// The logarithms. Each splits its argument into 2^n and a factor from sqrt(1/2) to sqrt(2).
#pragma once

#include <bit>
#include <numbers>

#include "math/exponential.hpp"

namespace sinter::math {
namespace detail {

/// 2^n (1 + f)
template <Lanes V>
struct Factored {
  V n, f;
};

template <Lanes V>
inline constexpr auto kRootHalfBits =
    std::bit_cast<typename FormatOf<V>::Unsigned>(std::numbers::sqrt2_v<typename V::Element> / 2);

/// Of a positive normal number, or of what normal_bits() gives.
template <Lanes V>
SINTER_LANEWISE Factored<V> factor(const Bits<V>& bits) {
  using F = FormatOf<V>;
  if constexpr (kIsSingle<V>) {
    const Bits<V> offset = bits - kRootHalfBits<V>;
    return {convert<float>(bitcast<int32_t>(offset) >> F::kFractionBits),
            from_bits((offset & F::kFractionMask) + kRootHalfBits<V>) - 1};
  } else {
    // Only AVX-512 can shift and convert signed 64-bit integers, so n is made positive.
    const Bits<V> offset = bits + (F::kSignBit - kRootHalfBits<V>);
    const V shifted = from_bits((offset >> F::kFractionBits) | bits_of(V(F::kAllWhole)));
    return {shifted - (F::kAllWhole + 2048),
            from_bits((offset & F::kFractionMask) + kRootHalfBits<V>) - 1};
  }
}

/// The bits of x, with a subnormal's exponent running on below 0.
template <Lanes V>
SINTER_LANEWISE Bits<V> normal_bits(const V& x) {
  using F = FormatOf<V>;
  constexpr auto kLift = typename F::Unsigned{F::kFractionBits} << F::kFractionBits;
  return select(x < F::kSmallestNormal, bits_of(x * F::kAllWhole) - kLift, bits_of(x));
}

/// Whether x is anything but a positive normal number.
template <Lanes V>
SINTER_LANEWISE auto is_unusual(const V& x) {
  using F = FormatOf<V>;
  using Signed = typename F::Signed;
  // One signed comparison, after moving the smallest normal number to the lowest integer.
  constexpr auto kMove = F::kSignBit - (F::kFractionMask + 1);
  constexpr auto kLast = std::bit_cast<typename F::Unsigned>(F::kLargest) + kMove;
  return bitcast<Signed>(bits_of(x) + kMove) > static_cast<Signed>(kLast);
}

/// log(1 + f) - f, as a product that the caller can fuse with a sum.
template <Lanes V>
struct LogTail {
  V left, right;
};

template <Lanes V>
SINTER_LANEWISE LogTail<V> log_tail(const V& f) {
  if constexpr (kIsSingle<V>) {
    return {f * f, polynomial(f, Fit<float>::kLog)};
  } else {
    // log(1 + f) = 2 atanh(s), and 2s = f - sf.
    const V s = f / (f + 2);
    const V square = s * s;
    return {s, fma(polynomial(square, Fit<double>::kLog), square, -f)};
  }
}

template <Lanes V>
SINTER_LANEWISE V natural_log(const Factored<V>& x) {
  const auto [left, right] = log_tail(x.f);
  if constexpr (kIsSingle<V>) {
    return fma(x.n, std::numbers::ln2, fma(left, right, x.f));  // this float is unusually close
  } else {
    return fma(x.n, kLn2High<V>, x.f + fma(left, right, x.n * kLn2Low<V>));
  }
}

template <Lanes V>
SINTER_LANEWISE V binary_log(const Factored<V>& x) {
  const auto [left, right] = log_tail(x.f);
  return fma(fma(left, right, x.f), std::numbers::log2e, x.n);
}

template <Lanes V>
SINTER_LANEWISE V decimal_log(const Factored<V>& x) {
  // log10(2) in two parts, so that powers of ten come out exact.
  constexpr auto kHigh = pick<V>(0x1.344136p-2, 0x1.34413509f79ffp-2);
  constexpr auto kLow = pick<V>(-0x1.ec10cp-27, -0x1.9dc1da994fd21p-59);
  const auto [left, right] = log_tail(x.f);
  const V small = fma(left * right, std::numbers::log10e, x.n * kLow);
  return fma(x.n, kHigh, fma(x.f, std::numbers::log10e, small));
}

/// `result` where x is positive and finite, and elsewhere what any logarithm of x is.
template <Lanes V>
SINTER_LANEWISE V with_log_limits(const V& x, const V& result) {
  using F = FormatOf<V>;
  const V beyond = select(x == 0, -F::kInfinity, select(x < 0, F::kNan, x));
  return select((x > 0) & (x < F::kInfinity), result, beyond);
}

template <Lanes V, V (*log_of)(const Factored<V>&)>
SINTER_LANEWISE V logarithm(const V& x) {
  return rarely(
      is_unusual(x), [&] { return log_of(factor<V>(bits_of(x))); },
      [&] { return with_log_limits(x, log_of(factor<V>(normal_bits(x)))); });
}

/// factor() of 1 + x without rounding that sum, which must be normal and below kLog1pLimit.
template <Lanes V>
SINTER_LANEWISE Factored<V> factor_one_plus(const V& x) {
  const Bits<V> bits = bits_of(x + 1);
  const Bits<V> exponent = ~FormatOf<V>::kFractionMask & (bits - kRootHalfBits<V>);
  const V inverse_power = from_bits(bits_of(V(1)) - exponent);
  return {factor<V>(bits).n, fma(x, inverse_power, inverse_power - 1)};
}

template <Lanes V>
inline constexpr auto kLog1pLimit = pick<V>(0x1p126, 0x1p1022);

/// The logarithm of a double to about 2^-62, for powers and for sums that cancel.
template <Lanes V>
SINTER_LANEWISE Wide<V> wide_log(const Factored<V>& x) {
  // log(1 + f) = w + w^3 / 12 + w^5 / 80 + ..., where w = f / (1 + f / 2).
  const V half = x.f * 0.5;
  const V inverse = 1 / (half + 1);
  const V w = x.f * inverse;
  const V w_low = fma(-w, half, x.f - w) * inverse;

  const auto [square, square_low] = exact_product(w, w);
  const auto [cube, cube_low] = exact_product(square, w);
  constexpr double kTwelfth = 1.0 / 12, kTwelfthLow = 0x1.5555555555555p-58;
  const auto [second, second_low] = exact_product(cube, V(kTwelfth));

  const auto [partial, partial_low] = exact_ordered_sum(x.n * kLn2High<V>, w);
  const auto [sum, sum_low] = exact_ordered_sum(partial, second);
  V low = fma(x.n, kLn2Low<V>, partial_low + sum_low);
  low = fma(w_low, fma(fma(square, 1.0 / 16, 0.25), square, 1), low);
  low = low + fma(fma(square_low, w, cube_low), kTwelfth, second_low);
  low = fma(cube, fma(polynomial(square, Fit<double>::kWideLog), square, kTwelfthLow), low);
  return exact_ordered_sum(sum, low);
}

}  // namespace detail

template <Lanes V>
SINTER_LANEWISE V log(const V& x) {
  return detail::logarithm<V, detail::natural_log<V>>(x);
}

template <Lanes V>
SINTER_LANEWISE V log2(const V& x) {
  return detail::logarithm<V, detail::binary_log<V>>(x);
}

template <Lanes V>
SINTER_LANEWISE V log10(const V& x) {
  return detail::logarithm<V, detail::decimal_log<V>>(x);
}

template <Lanes V>
SINTER_LANEWISE V log1p(const V& x) {
  const V size = detail::natural_log(detail::factor_one_plus(x));
  const V usual = from_bits(bits_of(size) | sign_bit(x));  // keeps -0
  const auto outside = (x <= -1) | (x >= detail::kLog1pLimit<V>);
  return rarely(
      outside, [&] { return usual; },
      [&] {
        const V huge = detail::natural_log(detail::factor<V>(bits_of(x)));
        return select(outside, detail::with_log_limits(x + 1, huge), usual);
      });
}

}  // namespace sinter::math
