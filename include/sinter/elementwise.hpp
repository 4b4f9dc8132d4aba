// The elementwise ops of ops.def as functions and operators. Each returns an expression, and takes
// tensors, expressions and C++ numbers, as long as not all are numbers.
#pragma once

#include <optional>

#include "detail/apply.hpp"

namespace sinter {
namespace detail {

using Bound = std::optional<TensorOrScalar>;

/// Picks clamp, clamp_min or clamp_max by the bounds that are given, and appends those.
SINTER_API Op clamp_op(Bound&& lo, Bound&& hi, TensorOrScalar (&operands)[3]);

/// The largest finite value of a floating or complex dtype, else 0.
SINTER_API double largest_finite(DType dtype);

/// 1 if the exponent is negative.
SINTER_API double power_of_ten(int64_t exponent);

}  // namespace detail

#define SINTER_APPLY(name, ...)                                 \
  if constexpr (detail::compares_or_picks(detail::Op::name))    \
    return detail::apply_fitted(detail::Op::name, __VA_ARGS__); \
  else                                                          \
    return detail::apply(detail::Op::name, __VA_ARGS__)

#define SINTER_INNER_OP(...)
#define SINTER_OP(name, arity, ...)                   \
  template <class... T>                               \
    requires detail::Operands<arity, T...>            \
  detail::ExpressionOf<T...> name(T&&... operands) {  \
    SINTER_APPLY(name, std::forward<T>(operands)...); \
  }
#include "ops.def"

#define SINTER_OPERATOR(symbol, name)                           \
  template <class A, class B>                                   \
    requires detail::Operands<2, A, B>                          \
  detail::ExpressionOf<A, B> operator symbol(A && a, B && b) {  \
    SINTER_APPLY(name, std::forward<A>(a), std::forward<B>(b)); \
  }
SINTER_OPERATOR(+, add)
SINTER_OPERATOR(-, sub)
SINTER_OPERATOR(*, mul)
SINTER_OPERATOR(/, div)
SINTER_OPERATOR(%, remainder)
SINTER_OPERATOR(==, eq)
SINTER_OPERATOR(!=, ne)
SINTER_OPERATOR(<, lt)
SINTER_OPERATOR(<=, le)
SINTER_OPERATOR(>, gt)
SINTER_OPERATOR(>=, ge)
SINTER_OPERATOR(&, bitwise_and)
SINTER_OPERATOR(|, bitwise_or)
SINTER_OPERATOR(^, bitwise_xor)
SINTER_OPERATOR(<<, bitwise_left_shift)
SINTER_OPERATOR(>>, bitwise_right_shift)
#undef SINTER_OPERATOR
#undef SINTER_APPLY

#define SINTER_OPERATOR(symbol, name)                           \
  template <detail::Array A>                                    \
  detail::ExpressionOf<A> operator symbol(A && a) {             \
    return detail::apply(detail::Op::name, std::forward<A>(a)); \
  }
SINTER_OPERATOR(-, neg)
SINTER_OPERATOR(~, bitwise_not)
SINTER_OPERATOR(!, logical_not)
#undef SINTER_OPERATOR

/// `a + alpha * b`.
template <class A, class B>
  requires detail::Operands<2, A, B>
detail::ExpressionOf<A, B, Scalar> add(A&& a, B&& b, Scalar alpha) {
  return detail::apply(detail::Op::add_alpha, std::forward<A>(a), std::forward<B>(b), alpha);
}

/// `a - alpha * b`.
template <class A, class B>
  requires detail::Operands<2, A, B>
detail::ExpressionOf<A, B, Scalar> sub(A&& a, B&& b, Scalar alpha) {
  return detail::apply(detail::Op::sub_alpha, std::forward<A>(a), std::forward<B>(b), alpha);
}

/// The quotient as a whole number, in the operands' common dtype.
template <class A, class B>
  requires detail::Operands<2, A, B>
detail::ExpressionOf<A, B> div(A&& a, B&& b, Rounding rounding) {
  const auto op = rounding == Rounding::Trunc ? detail::Op::div_trunc : detail::Op::floor_divide;
  return detail::apply(op, std::forward<A>(a), std::forward<B>(b));
}

/// To so many decimal places; with a negative count, to tens, hundreds and so on.
template <detail::Array A>
detail::ExpressionOf<A, double, double> round(A&& x, int64_t decimals) {
  return detail::apply(detail::Op::round_decimals, std::forward<A>(x),
                       detail::power_of_ten(decimals),
                       detail::power_of_ten(decimals < -400 ? 400 : -decimals));
}

/// With a slope of 0.01.
template <detail::Array A>
detail::ExpressionOf<A, double> leaky_relu(A&& x) {
  return detail::apply(detail::Op::leaky_relu, std::forward<A>(x), 0.01);
}

/// `log(1 + exp(beta * x)) / beta`, or `x` where `beta * x` is above the threshold, by default 20.
template <detail::Array A>
detail::ExpressionOf<A, Scalar, int> softplus(A&& x, Scalar beta = 1) {
  return detail::apply(detail::Op::softplus, std::forward<A>(x), beta, 20);
}

/// Either bound may be `std::nullopt` or `{}`.
template <detail::Array A>
detail::ExpressionOf<A, TensorOrScalar> clamp(A&& x, detail::Bound lo, detail::Bound hi = {}) {
  TensorOrScalar operands[] = {TensorOrScalar(std::forward<A>(x)), 0, 0};
  const detail::Op op = detail::clamp_op(std::move(lo), std::move(hi), operands);
  return {detail::Fitted{}, op, operands, op == detail::Op::clamp ? 3 : 2};
}

/// By default NaN becomes 0, and the infinities become the dtype's extreme finite values.
template <detail::Array A>
detail::ExpressionOf<A, double, double, double> nan_to_num(A&& x, std::optional<double> nan = {},
                                                           std::optional<double> posinf = {},
                                                           std::optional<double> neginf = {}) {
  const double largest = detail::largest_finite(TensorArg(x)->dtype());
  return detail::apply(detail::Op::nan_to_num, std::forward<A>(x), nan.value_or(0),
                       posinf.value_or(largest), neginf.value_or(-largest));
}

/// `logit` of `x`, which is first clamped to lie from `eps` to `1 - eps`.
SINTER_API Tensor logit(TensorArg x, double eps);
/// `x` itself, which must not be Bool.
SINTER_API Tensor positive(TensorArg x);

/// Views of a complex tensor's parts. A real tensor is its own real part.
SINTER_API View real(TensorArg x);
SINTER_API View imag(TensorArg x);

/// Where `|a - b| <= atol + rtol * |b|`. The two have one dtype, and broadcast.
SINTER_API Tensor isclose(TensorArg a, TensorArg b, double rtol = 1e-5, double atol = 1e-8,
                          bool equal_nan = false);
/// Whether `isclose` holds everywhere.
SINTER_API bool allclose(TensorArg a, TensorArg b, double rtol = 1e-5, double atol = 1e-8,
                         bool equal_nan = false);
/// Whether the two have the same sizes and equal elements.
SINTER_API bool equal(TensorArg a, TensorArg b);

}  // namespace sinter
