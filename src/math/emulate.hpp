// Instructions that older CPUs lack, with the bits that the instructions give.
#pragma once

#include <cstdint>

#include "math/floats.hpp"
#include "math/helpers.hpp"

namespace sinter::math {
namespace detail {

/// a + b, or if that is inexact its neighbour whose last bit is set. Rounding this again, to at
/// least two bits fewer, is as good as rounding the exact sum.
template <Lanes V>
SINTER_LANEWISE V sum_rounded_to_odd(const V& a, const V& b) {
  const auto [sum, error] = exact_sum(a, b);
  const Bits<V> toward_zero = bits_of(sum) - ((bits_of(sum) ^ bits_of(error)) >> 63);
  return select(abs(error) > 0, from_bits(toward_zero | 1), sum);
}

/// Two halves of 26 bits, whose products are exact.
template <Lanes V>
SINTER_LANEWISE Wide<V> split(const V& x) {
  const V spread = x * (0x1p27 + 1);
  const V high = spread - (spread - x);
  return {high, x - high};
}

/// Boldo and Melquiond's algorithm, on Dekker's exact product.
template <Lanes V>
SINTER_LANEWISE V emulated_double_fma(const V& a, const V& b, const V& c) {
  const auto [a1, a2] = split(a);
  const auto [b1, b2] = split(b);
  const V product = a * b;
  const V product_error = (((a1 * b1 - product) + a1 * b2) + a2 * b1) + a2 * b2;
  const auto [sum, sum_error] = exact_sum(c, product);
  const V rest = sum_rounded_to_odd(sum_error, product_error);
  const V result = select(rest == 0, sum, sum + rest);  // keeps -0

  // An overflow on the way leaves a result that is not finite.
  const auto overflowed = ~(abs(result) < Format<double>::kInfinity);
  const auto underflowed = (abs(product) < 0x1p-960) & (a != 0) & (b != 0);
  return rarely(
      overflowed | underflowed, [&] { return result; },
      [&] { return call_helper(Helper::Fma64, a, b, c); });
}

}  // namespace detail

template <Lanes V>
SINTER_LANEWISE V emulated_fma(const V& a, const V& b, const V& c) {
  if constexpr (kIsSingle<V>) {
    const auto product = convert<double>(a) * convert<double>(b);
    return convert<float>(detail::sum_rounded_to_odd(product, convert<double>(c)));
  } else {
    return detail::emulated_double_fma(a, b, c);
  }
}

template <Lanes U>
SINTER_LANEWISE As<float, U> emulated_from_half(const U& half) {
  using V = As<float, U>;
  const U size = (half & 0x7fff) << 13;
  const V normal = from_bits(size + (112 << 23));
  const V subnormal = from_bits(size + (113 << 23)) - 0x1p-14F;
  const U quiet = select(normal > 0x1p16F, 0x7fc00000, U(0x7f800000));
  const V finite = select(normal < 0x1p-14F, subnormal, normal);
  const U bits = select(normal < 0x1p16F, bits_of(finite), size | quiet);
  return from_bits(bits | ((half & 0x8000) << 16));
}

template <Lanes V>
SINTER_LANEWISE As<uint32_t, V> emulated_to_half(const V& x) {
  using U = Bits<V>;
  const V size = min(0x1p16F, abs(x));  // 2^16 becomes the bits of infinity
  const U bits = bits_of(size);
  const U normal = (bits + ((bits >> 13) & 1) + (0xfffU - (112U << 23))) >> 13;
  // The last place of 0.5 is that of a subnormal half.
  const U subnormal = bits_of(size + 0.5F) & 0xffff;
  const U nan = ((bits >> 13) & 0x3ff) | 0x7e00;
  const U half = select(size < 0x1p-14F, subnormal, select(is_nan(x), nan, normal));
  return half | (sign_bit(x) >> 16);
}

}  // namespace sinter::math
