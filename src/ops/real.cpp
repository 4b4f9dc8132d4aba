#include "ops/real.hpp"

#include <cmath>

namespace sinter::ops {
namespace {

Value always(Value model, bool answer) { return model.builder->bits(Type::Bool, answer); }

Value as_unsigned(Value a) {
  switch (size_of(a.type())) {
    case 1: return bitcast(a, Type::U8);
    case 2: return bitcast(a, Type::U16);
    case 4: return bitcast(a, Type::U32);
    default: return bitcast(a, Type::U64);
  }
}

int width_of(Value a) { return 8 * size_of(a.type()); }

// Whether a truncated float remainder has the wrong sign for a floored one.
Value opposes(Value remainder, Value divisor) {
  return (remainder != 0) & ((remainder < 0) ^ (divisor < 0));
}

// Python's algorithm. floor(a / b) is one too high where the quotient rounds up to a whole number.
Value floored_float_quotient(Value a, Value b) {
  const Value remainder = fmod(a, b), quotient = a / b;
  const Value truncated = (a - remainder) / b;
  const Value nearly = select(opposes(remainder, b), truncated - 1, truncated);
  const Value whole = select(nearly - floor(nearly) > 0.5, floor(nearly) + 1, floor(nearly));
  const Value zero = select(signbit(quotient), -0.0, constant_like(a, 0));
  return select(b == 0, quotient, select(nearly == 0, zero, whole));
}

// numerator / (1 + exp(-x)). Far to the left exp(-x) would overflow while the result is still above
// 0, so both sides are scaled down there; beside so large a power the 1 is lost either way.
Value logistic(Value numerator, Value x) {
  const double shift = by_precision(x, 32, 256);
  const double scale = by_precision(x, 0x1.c8464f7616468p-47, 0x1.9755956ad4e9cp-370);
  const Value far_left = x < -2 * shift;
  const Value exponent = select(far_left, -shift, constant_like(x, 0)) - x;
  return select(far_left, numerator * scale, numerator) / (1 + exp(exponent));
}

}  // namespace

Value isnan(Value a) { return is_float(a) ? a != a : always(a, false); }  // NOLINT(*-redundant-*)
Value isinf(Value a) { return is_float(a) ? abs(a) == INFINITY : always(a, false); }
Value isfinite(Value a) { return is_float(a) ? abs(a) < INFINITY : always(a, true); }

Value signbit(Value a) {
  if (!is_float(a)) return is_signed(a.type()) ? a < 0 : always(a, false);
  return (bitcast(a, a.type() == Type::F32 ? Type::I32 : Type::I64) < 0) & (a <= 0);
}

Value sign(Value a) {
  if (is_float(a)) return select(a > 0, 1, select(a < 0, -1, constant_like(a, 0)));
  if (is_bool(a)) return a;
  return is_signed(a.type()) ? max(min(a, 1), -1) : min(a, 1);
}

Value angle(Value a) {
  return unless_nan(a, select(a < 0, std::numbers::pi, constant_like(a, 0)), a);
}

Value unless_nan(Value tested, Value usual, Value otherwise) {
  return is_float(tested) ? select(isnan(tested), otherwise, usual) : usual;
}

// Only the first operand of MinOrNan and MaxOrNan costs a test for NaN. So that is `b`, which is
// more often a number, and is then tested outside the loop.
Value minimum(Value a, Value b) { return is_float(a) ? min_or_nan(b, a) : smaller(b, a); }
Value maximum(Value a, Value b) { return is_float(a) ? max_or_nan(b, a) : larger(b, a); }
Value clamp(Value a, Value lo, Value hi) { return minimum(maximum(a, lo), hi); }

Value nan_to_num(Value a, Value nan, Value posinf, Value neginf) {
  if (!is_float(a)) return a;
  return select(isnan(a), nan, select(a == INFINITY, posinf, select(a == -INFINITY, neginf, a)));
}

Value truncated_quotient(Value a, Value b) { return is_float(a) ? trunc(a / b) : a / b; }
Value truncated_remainder(Value a, Value b) { return is_float(a) ? fmod(a, b) : a - a / b * b; }

Value floored_quotient(Value a, Value b) {
  if (is_float(a)) return floored_float_quotient(a, b);
  return is_signed(a.type()) ? floor_div(a, b) : a / b;
}

Value floored_remainder(Value a, Value b) {
  if (!is_float(a)) return a - floored_quotient(a, b) * b;
  const Value remainder = fmod(a, b);
  return select(opposes(remainder, b), remainder + b, remainder);
}

Value power(Value a, Value b) {
  if (is_float(a)) return pow(a, b);
  if (is_bool(a)) return a | ~b;
  // Modulo 2^64, powers from the 64th on repeat with a period of 2^62.
  if (b.type() == Type::U64) b = min(b, ((b << 2) >> 2) | 0x1p62);
  return convert(integer_pow(convert(a, Type::I64), convert(b, Type::I64)), a.type());
}

Value shift_left(Value a, Value count) {
  return select(as_unsigned(count) < width_of(a), a << count, 0);
}

Value shift_right(Value a, Value count) {
  if (is_unsigned(a.type())) return select(count < width_of(a), a >> count, 0);
  return a >> bitcast(min(as_unsigned(count), width_of(a) - 1), a.type());
}

// Measured from the nearer end, so that the weights 0 and 1 give the ends exactly. A distance
// that overflows is halved, and the share of it doubled.
Value lerp(Value from, Value to, Value weight) {
  const Value near_start = abs(weight) < 0.5, wide = isinf(to - from);
  const Value share = select(near_start, weight, weight - 1);
  return fma(select(wide, 2 * share, share), select(wide, 0.5 * to - 0.5 * from, to - from),
             select(near_start, from, to));
}

// Equal infinities have no difference, so equality is tested.
Value logaddexp(Value a, Value b) { return max(a, b) + log1p(exp(select(a == b, 0, -abs(a - b)))); }

Value sigmoid(Value a) { return logistic(constant_like(a, 1), a); }
Value silu(Value a) { return logistic(a, a); }

// Whatever the threshold, the result is `a` long before the power overflows.
Value softplus(Value a, Value beta, Value threshold) {
  const Value x = a * beta;
  return select(x > min(threshold, log_of_largest(x)), a, log1p(exp(x)) / beta);
}

// (1 + tanh(u)) / 2 is sigmoid(2 u), which does not cancel.
Value gelu_tanh(Value a) {
  constexpr double kScale = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return a / (1 + exp(a * (-kScale - 0.044715 * kScale * (a * a))));
}

// tanh(log(1 + e)) is n / (n + 2), with n = e (e + 2). That is 1 long before the power overflows.
Value mish(Value a) {
  const Value e = exp(min(a, 20)), n = e * (e + 2);
  return a * (n / (n + 2));
}

}  // namespace sinter::ops
