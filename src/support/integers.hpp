#pragma once

#include <concepts>
#include <type_traits>

namespace sinter {

/// For `n` of 0 or more and a positive `divisor`.
template <std::integral T>
constexpr T ceil_div(T n, std::type_identity_t<T> divisor) {
  return n / divisor + (n % divisor != 0);
}

template <std::integral T>
constexpr T round_up(T n, std::type_identity_t<T> multiple) {
  return ceil_div(n, multiple) * multiple;
}

/// Room for a row of `bytes`. Rows of an odd number of cache lines do not fall into a few sets.
constexpr int64_t in_odd_lines(int64_t bytes) { return round_up(bytes, 64) | 64; }

/// For a positive `divisor`.
template <std::signed_integral T>
constexpr T floor_div(T n, std::type_identity_t<T> divisor) {
  return n / divisor - (n % divisor < 0);
}

}  // namespace sinter
