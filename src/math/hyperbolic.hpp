// The hyperbolic functions and their inverses.
#pragma once

#include <numbers>

#include "math/exponential.hpp"
#include "math/logarithm.hpp"

namespace sinter::math {
namespace detail {

/// sinh or cosh of size = n ln 2 + r, by the addition theorems, which need no division.
template <bool IsSinh, Lanes V>
SINTER_LANEWISE V sinh_or_cosh(const V& size) {
  const auto n = Exponent<V, -1>::nearest(size, std::numbers::log2e);
  const V r = less_multiple_of_ln2(size, n.value());
  const V square = r * r;
  const V sinh_r = fma(polynomial(square, FitOf<V>::kSinh), square * r, r);
  const V cosh_r_less_one = polynomial(square, FitOf<V>::kCosh) * square;

  const V up = n.power();                                                     // 2^n / 2
  const V down = from_bits(bits_of(V(0.5)) + bits_of(V(0.5)) - bits_of(up));  // 2^-n / 2
  const V same = IsSinh ? up - down : up + down;
  const V other = IsSinh ? up + down : up - down;
  const V usual = fma(other, sinh_r, fma(same, cosh_r_less_one, same));
  const auto large = size > pick<V>(85, 706);
  return rarely(
      large, [&] { return usual; },
      [&] { return select(large, scale_large(sinh_r + cosh_r_less_one + 1, n), usual); });
}

/// Beyond this, squares may overflow, and asinh and acosh are log(2x).
template <Lanes V>
inline constexpr auto kSquareLimit = pick<V>(0x1p60, 0x1p500);

/// For a normal or infinite x.
template <Lanes V>
SINTER_LANEWISE V log_of_twice(const V& x) {
  const auto [n, f] = factor<V>(bits_of(x));
  return select(x < FormatOf<V>::kInfinity, natural_log<V>({n + 1, f}), x);
}

}  // namespace detail

template <Lanes V>
SINTER_LANEWISE V sinh(const V& x) {
  return with_sign_of(detail::sinh_or_cosh<true>(abs(x)), x);
}

template <Lanes V>
SINTER_LANEWISE V cosh(const V& x) {
  return detail::sinh_or_cosh<false>(abs(x));
}

/// With |x| = n ln(2) / 2 + r and a = (r coth(r) + r) / 2,
/// tanh |x| = ((2^n - 1) a + r) / ((2^n + 1) a - r).
template <Lanes V>
SINTER_LANEWISE V tanh(const V& x) {
  const V size = min(pick<V>(10, 20), abs(x));
  const auto n = detail::Exponent<V>::nearest(size, 2 * std::numbers::log2e);
  const V r = fma(n.value(), -std::numbers::ln2 / 2, size);
  const V a = fma(fma(polynomial(r * r, FitOf<V>::kCoth, 0.5), r, 0.5), r, 0.5);
  const V power = n.power();
  return with_sign_of(fma(power - 1, a, r) / fma(power + 1, a, -r), x);
}

template <Lanes V>
SINTER_LANEWISE V asinh(const V& x) {
  const V size = abs(x);
  const V less_one = fma(size, size / (sqrt(fma(size, size, 1)) + 1), size);
  const V usual = detail::natural_log(detail::factor_one_plus(less_one));
  const auto huge = size > detail::kSquareLimit<V>;
  const V result = rarely(
      huge, [&] { return usual; }, [&] { return select(huge, detail::log_of_twice(size), usual); });
  return with_sign_of(result, x);
}

template <Lanes V>
SINTER_LANEWISE V acosh(const V& x) {
  const V excess = x - 1;
  const V less_one = excess + sqrt(fma(excess, excess, excess + excess));
  const V usual = detail::natural_log(detail::factor_one_plus(less_one));
  const auto below = x<1, huge = x> detail::kSquareLimit<V>;
  return rarely(
      below | huge, [&] { return usual; },
      [&] {
        return select(below, FormatOf<V>::kNan, select(huge, detail::log_of_twice(x), usual));
      });
}

template <Lanes V>
SINTER_LANEWISE V atanh(const V& x) {
  const V size = abs(x);
  const V inside = detail::natural_log(detail::factor_one_plus((size + size) / (1 - size))) * 0.5;
  const V beyond = select(size == 1, FormatOf<V>::kInfinity, V(FormatOf<V>::kNan));
  return with_sign_of(select(size < 1, inside, beyond), x);
}

}  // namespace sinter::math
