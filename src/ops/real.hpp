// The formulas of the op table on Bool, integers and floats.
#pragma once

#include <numbers>

#include "kernel/arithmetic.hpp"

namespace sinter::ops {

using kernel::Type;
using kernel::Value;

inline constexpr double kSqrtHalf = std::numbers::sqrt2 / 2;

inline bool is_float(Value a) { return kernel::is_float(a.type()); }
inline bool is_bool(Value a) { return a.type() == Type::Bool; }

/// The number for the precision of a float.
inline double by_precision(Value model, double for_f32, double for_f64) {
  return model.type() == Type::F32 ? for_f32 : for_f64;
}
/// Just below the argument at which exp overflows.
inline double log_of_largest(Value model) { return by_precision(model, 88.72, 709.78); }

// On Bool these are logic.
inline Value plus(Value a, Value b) { return is_bool(a) ? a | b : a + b; }
inline Value times(Value a, Value b) { return is_bool(a) ? a & b : a * b; }
inline Value smaller(Value a, Value b) { return is_bool(a) ? a & b : min(a, b); }
inline Value larger(Value a, Value b) { return is_bool(a) ? a | b : max(a, b); }
inline Value below(Value a, Value b) { return is_bool(a) ? ~a & b : a < b; }
inline Value at_most(Value a, Value b) { return is_bool(a) ? ~a | b : a <= b; }

/// `a * b + c`, rounded once.
inline Value times_plus(Value a, Value b, Value c) {
  return is_float(a) ? fma(a, b, c) : plus(times(a, b), c);
}

inline Value truth(Value a) { return convert(a, Type::Bool); }
inline Value conj(Value a) { return a; }
inline Value magnitude(Value a) { return is_unsigned(a.type()) ? a : abs(a); }

Value isnan(Value a);
Value isinf(Value a);
Value isfinite(Value a);
/// A NaN counts as positive, since the sign of a computed one differs between CPUs.
Value signbit(Value a);
/// `size`, negated where `signbit(model)` holds.
inline Value with_sign(Value size, Value model) { return select(signbit(model), -size, size); }
Value sign(Value a);
Value angle(Value a);

/// `usual`, but `otherwise` where `tested` is a NaN.
Value unless_nan(Value tested, Value usual, Value otherwise);
Value minimum(Value a, Value b);
Value maximum(Value a, Value b);
Value clamp(Value a, Value lo, Value hi);
Value nan_to_num(Value a, Value nan, Value posinf, Value neginf);

Value truncated_quotient(Value a, Value b);
Value truncated_remainder(Value a, Value b);
Value floored_quotient(Value a, Value b);
Value floored_remainder(Value a, Value b);
Value power(Value a, Value b);
inline Value inverse_square(Value a) { return 1 / (a * a); }

/// A count that is negative, or the width or more, shifts every bit out.
Value shift_left(Value a, Value count);
Value shift_right(Value a, Value count);

Value lerp(Value from, Value to, Value weight);
Value logaddexp(Value a, Value b);
Value sigmoid(Value a);
Value silu(Value a);
Value softplus(Value a, Value beta, Value threshold);
Value gelu_tanh(Value a);
Value mish(Value a);
inline Value relu6(Value a) { return clamp(a, constant_like(a, 0), constant_like(a, 6)); }

}  // namespace sinter::ops
