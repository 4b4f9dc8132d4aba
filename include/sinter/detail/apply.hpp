// From C++ operands to an expression. Templates only size the result; the library does the rest.
#pragma once

#include <concepts>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "../tensor_like.hpp"

namespace sinter {

template <int N>
class Expression;

namespace detail {

template <class T>
concept Array = std::is_base_of_v<TensorLike, std::remove_cvref_t<T>> ||
                std::same_as<std::remove_cvref_t<T>, TensorArg>;

template <class T>
concept Number =
    std::is_arithmetic_v<std::remove_cvref_t<T>> || ComplexNumber<std::remove_cvref_t<T>> ||
    std::same_as<std::remove_cvref_t<T>, Scalar>;

template <class T>
concept Operand = Array<T> || Number<T> || std::same_as<std::remove_cvref_t<T>, TensorOrScalar>;

/// Numbers alone are left to <cmath>.
template <int arity, class... T>
concept Operands = sizeof...(T) == arity && (Operand<T> && ...) && (!Number<T> || ...);

/// The most steps that an operand of this type can bring.
template <class T>
inline constexpr int kStepsOf = 1;
template <int N>
inline constexpr int kStepsOf<Expression<N>> = N;
template <>
inline constexpr int kStepsOf<TensorLike> = kMaxSteps;
template <>
inline constexpr int kStepsOf<TensorArg> = kMaxSteps;
template <>
inline constexpr int kStepsOf<TensorOrScalar> = kMaxSteps;

constexpr int capped_steps(int steps) { return steps < kMaxSteps ? steps : kMaxSteps; }

template <class... T>
using ExpressionOf = Expression<capped_steps((kStepsOf<std::remove_cvref_t<T>> + ... + 1))>;

// The three usual kinds of operand. The library has code for each pair of them, which halves the
// cost of an op.
struct SINTER_API NamedTensor {
  const TensorLike& value;
};
struct SINTER_API TemporaryExpression {
  TensorLike& value;
};
struct SINTER_API RealNumber {
  const Scalar& value;
};

struct Pair {};
struct Fitted {};

template <class T>
struct UsualKind {};
template <class T>
  requires(Array<T> && std::is_base_of_v<Tensor, std::remove_cv_t<T>>)
struct UsualKind<T&> : std::type_identity<NamedTensor> {};
template <int N>
  requires(N < kMaxSteps / 2)
struct UsualKind<Expression<N>> : std::type_identity<TemporaryExpression> {};
template <class T>
  requires std::is_arithmetic_v<std::remove_cvref_t<T>>
struct UsualKind<T> : std::type_identity<RealNumber> {};

template <class T>
concept Usual = requires { typename UsualKind<T>::type; };

template <class... T>
ExpressionOf<T...> apply(Op op, T&&... operands) {
  if constexpr (sizeof...(T) == 2 && (Usual<T> && ...) && !(Number<T> && ...)) {
    return ExpressionOf<T...>(Pair{}, op, typename UsualKind<T>::type{operands}...);
  } else {
    TensorOrScalar list[] = {TensorOrScalar(std::forward<T>(operands))...};
    return ExpressionOf<T...>(op, list, sizeof...(T));
  }
}

/// The ops that compare their operands or pick one of them, for which wrapping an operand to the
/// common dtype would be wrong.
constexpr bool compares_or_picks(Op op) {
  using enum Op;
  for (const Op listed : {eq, ne, lt, le, gt, ge, logical_and, logical_or, logical_xor, minimum,
                          maximum, fmin, fmax, clamp, clamp_min, clamp_max, where})
    if (op == listed) return true;
  return false;
}

/// `apply` for those ops.
template <class... T>
ExpressionOf<T...> apply_fitted(Op op, T&&... operands) {
  TensorOrScalar list[] = {TensorOrScalar(std::forward<T>(operands))...};
  return ExpressionOf<T...>(Fitted{}, op, list, sizeof...(T));
}

// These work on the steps that `expression` has room for, and use their operands up.
SINTER_API void build(TensorLike& expression, int room, Op op, TensorOrScalar* operands, int count);
SINTER_API void build_fitted(TensorLike& expression, int room, Op op, TensorOrScalar* operands,
                             int count);
template <class A, class B>
SINTER_API void build_pair(TensorLike& expression, Op op, A a, B b);
SINTER_API void build_conversion(TensorLike& expression, int room, TensorArg&& source, DType dtype);
SINTER_API void adopt(TensorLike& expression, TensorArg&& source) noexcept;
SINTER_API void release(TensorLike& expression) noexcept;

}  // namespace detail
}  // namespace sinter
