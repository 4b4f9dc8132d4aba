// erf, erfc and lgamma.
#pragma once

#include <numbers>

#include "math/exponential.hpp"
#include "math/logarithm.hpp"

namespace sinter::math {
namespace detail {

/// A polynomial for each of eight pieces, as that many floats fit an AVX2 permute.
template <Lanes V>
SINTER_LANEWISE V single_erf(const V& size) {
  using F = Fit<float>;
  const V clamped = min(3.95, size);
  const V shifted = fma(clamped, 1 / F::kErfStep, Format<float>::kRounder);
  const V t = fma(shifted - Format<float>::kRounder, -F::kErfStep, clamped);
  const Bits<V> piece = bits_of(shifted) & 7;
  V sum = lookup(F::kErfPieces[6], piece);
#pragma GCC unroll 8
  for (int power = 5; power >= 0; --power) sum = fma(sum, t, lookup(F::kErfPieces[power], piece));
  return sum;
}

template <Lanes V>
SINTER_LANEWISE V double_erf(const V& size) {
  const V clamped = min(6, size);
  const V near = fma(polynomial(clamped * clamped, Fit<double>::kErf), clamped, clamped);
  const V log_tail = polynomial(clamped - 1, Fit<double>::kErfTail);
  const auto n = Exponent<V>::nearest(log_tail, std::numbers::log2e);
  const V r = fma(n.value(), -std::numbers::ln2, log_tail);
  return select(clamped >= 1, fma(exp_near_zero(r, -1), n.power(), 1), near);
}

/// times * by + plus, left unrounded so that a sum with it may cancel.
template <Lanes V>
struct Unrounded {
  V times, by, plus;
};

/// For a positive finite double. Below 6.5, Gamma(x + 1) = x Gamma(x) leads to Gamma(2 + t), and
/// from there on Stirling's series holds. The two share one logarithm.
template <Lanes V>
SINTER_LANEWISE Unrounded<V> positive_lgamma(const V& x) {
  const auto large = x >= 6.5, small = x < 1.25;
  const V whole = select(small, round(x), max(2, round(x)));
  const V t = select(large, 0, x - whole);
  V product = 1;
#pragma GCC unroll 4
  for (int k = 2; k < 6; ++k) product = select(whole > k, product * (t + k), product);
  const V argument = select(large | small, select(whole == 0, fma(x, x, x), x), product);
  const auto [log, log_low] = wide_log(factor<V>(normal_bits(argument)));

  const V inverse = 1 / max(x, 1);
  constexpr double kConstant = 0x1.acfe390c97d69p-2;  // (log(2 pi) - 1) / 2
  const V series = fma(polynomial(inverse * inverse, Fit<double>::kStirling), inverse, kConstant);
  const V rest = select(large, series, polynomial(t, Fit<double>::kLgamma) * t);
  const V times = select(large, x - 0.5, select(small, -1, V(1)));
  return {times, select(large, log - 1, log), fma(times, log_low, rest)};
}

/// lgamma(-size) = -log(size |sin(pi size)| / pi) - lgamma(size)
template <Lanes V>
SINTER_LANEWISE V reflected_lgamma(const V& size, const Unrounded<V>& positive) {
  const V t = abs(size - round(size));
  const V sine = odd_polynomial(t, t * t, Fit<double>::kSinPi);
  const auto [log, log_low] = wide_log(factor<V>(bits_of(sine * size)));
  const V result = -(fma(positive.times, positive.by, log) + (positive.plus + log_low));
  return select(t == 0, Format<double>::kInfinity, result);
}

}  // namespace detail

template <Lanes V>
SINTER_LANEWISE V erf(const V& x) {
  if constexpr (kIsSingle<V>) {
    return with_sign_of(detail::single_erf(abs(x)), x);
  } else {
    return with_sign_of(detail::double_erf(abs(x)), x);
  }
}

/// erfc(a) = exp(-a^2) (1 + excess) / (1 + 2a), where `excess` stays between 0 and 0.3.
template <Lanes V>
SINTER_LANEWISE V erfc(const V& x) {
  const V a = min(pick<V>(10.25, 27.32), abs(x));
  const V v = a / (a + FitOf<V>::kErfcPole);
  const V excess = polynomial(v - 0.5, FitOf<V>::kErfc) * v;
  const V inverse = 1 / fma(a, 2, 1);
  const V inverse_error = fma(a * -2, inverse, 1) - inverse;

  // Small relative errors can be made up for in the exponent.
  const auto [square, square_low] = exact_product(a, a);
  const auto n = detail::LiftedExponent<V>::nearest(square, -std::numbers::log2e);
  const V r = fma(n.value(), -detail::kLn2High<V>, -square) +
              fma(n.value(), -detail::kLn2Low<V>, inverse_error - square_low);
  const V growth = fma(polynomial(r, FitOf<V>::kExpm1), r * r, r);

  const V dropped = inverse * n.kDrop;
  const V tail = fma(dropped, fma(growth, excess, growth) + excess, dropped) * n.power();
  return select(x < 0, 2 - tail, tail);
}

template <Lanes V>
SINTER_LANEWISE V lgamma(const V& x) {
  if constexpr (kIsSingle<V>) {
    return convert<float>(lgamma(convert<double>(x)));
  } else {
    constexpr double kInfinity = Format<double>::kInfinity;
    const V size = abs(x);
    const auto parts = detail::positive_lgamma(size);
    const V positive = fma(parts.times, parts.by, parts.plus);
    const auto negative = x < -0x1p-60;  // any closer to 0, the sign makes no difference
    const V result = rarely(
        negative, [&] { return positive; },
        [&] { return select(negative, detail::reflected_lgamma(size, parts), positive); });
    return select((size == 0) | (size == kInfinity), kInfinity, result);
  }
}

}  // namespace sinter::math
