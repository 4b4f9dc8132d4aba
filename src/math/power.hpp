// pow, hypot and fmod.
#pragma once

#include <numbers>

#include "math/exponential.hpp"
#include "math/helpers.hpp"
#include "math/logarithm.hpp"

namespace sinter::math {
namespace detail {

// Both precisions come within half a place before their last rounding, so a power that the type
// can hold is exact.

template <Lanes V>
SINTER_LANEWISE V single_pow(const Factored<V>& base, const V& y) {
  using D = As<double, V>;
  const D f = convert<double>(base.f);
  const D log = fma(polynomial(f, Fit<double>::kShortLog2), f, convert<double>(base.n));
  const D exponent = min(200, max(-200, log * convert<double>(y)));
  const auto n = Exponent<D>::nearest(exponent);
  const D r = exponent - n.value();
  return convert<float>(fma(polynomial(r, Fit<double>::kShortExp2), r, 1) * n.power());
}

template <Lanes V>
SINTER_LANEWISE V double_pow(const Factored<V>& base, const V& y) {
  const auto [log, log_low] = wide_log(base);
  const auto [product, product_low] = exact_product(log, y);
  const V exponent = max(kLowestLog<V>, product);
  const V exponent_low = select(exponent == product, fma(log_low, y, product_low), 0);

  const auto n = LiftedExponent<V>::nearest(exponent, std::numbers::log2e);
  const V r_high = fma(n.value(), -kLn2High<V>, exponent);
  const V r_low = fma(n.value(), -kLn2Low<V>, exponent_low);
  const V r = r_high + r_low;
  const auto [sum, sum_low] = exact_ordered_sum(V(1), r_high);
  const V factor = sum + fma(polynomial(r, Fit<double>::kExpm1), r * r, sum_low + r_low);
  return scale(factor * n.kDrop, n);
}

/// pow(x, y), given what it is for |x| where that is positive and finite.
template <Lanes V>
SINTER_LANEWISE V with_pow_limits(const V& x, const V& y, const V& of_size) {
  using F = FormatOf<V>;
  const V size = abs(x);
  const V extreme = select((size == 0) ^ (y < 0), 0, V(F::kInfinity));
  V result = select((size == 0) | (size == F::kInfinity), extreme, of_size);
  result = select(size == 1, 1, result);

  const auto whole = trunc(y) == y;
  const auto odd = whole & (trunc(y * 0.5) != y * 0.5);
  result = select(odd, with_sign_of(result, x), result);
  const auto no_root = (x < 0) & (x > -F::kInfinity) & ~whole;
  result = select(no_root | is_nan(x) | is_nan(y), F::kNan, result);
  return select((x == 1) | (y == 0), 1, result);
}

}  // namespace detail

template <Lanes V>
SINTER_LANEWISE V pow(const V& x, const V& y) {
  const auto unusual = detail::is_unusual(x) | (abs(y) == FormatOf<V>::kInfinity) | is_nan(y);
  const auto base = detail::factor<V>(
      rarely(unusual, [&] { return bits_of(x); }, [&] { return detail::normal_bits(abs(x)); }));
  V of_size;
  if constexpr (kIsSingle<V>) {
    of_size = detail::single_pow(base, y);
  } else {
    of_size = detail::double_pow(base, y);
  }
  return rarely(
      unusual, [&] { return of_size; }, [&] { return detail::with_pow_limits(x, y, of_size); });
}

template <Lanes V>
SINTER_LANEWISE V hypot(const V& x, const V& y) {
  constexpr auto kInfinity = FormatOf<V>::kInfinity;
  const V sum = x * x + y * y;  // an fma would make the order of x and y matter
  const auto tiny = sum < pick<V>(0x1p-100, 0x1p-960), finite = sum < kInfinity;
  return rarely(
      tiny | ~finite, [&] { return sqrt(sum); },
      [&] {
        constexpr auto kScale = pick<V>(0x1p100, 0x1p600);
        const V scale = select(tiny, kScale, select(finite, 1, V(1 / kScale)));
        const V a = x * scale, b = y * scale;
        const V result = sqrt(a * a + b * b) / scale;
        return select((abs(x) == kInfinity) | (abs(y) == kInfinity), kInfinity, result);
      });
}

template <Lanes V>
SINTER_LANEWISE V fmod(const V& x, const V& y) {
  const V a = abs(x), b = abs(y);
  const V quotient = a / b;
  return rarely((quotient >= FormatOf<V>::kAllWhole) | (b == FormatOf<V>::kInfinity),
                [&] {
                  // The quotient may have been rounded up to an integer. Either way each operation
                  // is exact.
                  const V rest = fma(-trunc(quotient), b, a);
                  return with_sign_of(select(rest < 0, rest + b, rest), x);
                },
                [&] { return call_helper(kIsSingle<V> ? Helper::Fmod32 : Helper::Fmod64, x, y); });
}

}  // namespace sinter::math
