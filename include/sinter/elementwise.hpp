// The elementwise ops of ops.def as functions and operators. Each returns an expression.
#pragma once

#include "detail/apply.hpp"

namespace sinter {

#define SINTER_INNER_OP(...)
#define SINTER_OP(name, arity, ...)                                       \
  template <class... T>                                                   \
    requires detail::Operands<arity, T...>                                \
  detail::ExpressionOf<T...> name(T&&... operands) {                      \
    return detail::apply(detail::Op::name, std::forward<T>(operands)...); \
  }
#include "ops.def"

#define SINTER_OPERATOR(symbol, name)                                               \
  template <class A, class B>                                                       \
    requires detail::Operands<2, A, B>                                              \
  detail::ExpressionOf<A, B> operator symbol(A && a, B && b) {                      \
    return detail::apply(detail::Op::name, std::forward<A>(a), std::forward<B>(b)); \
  }
SINTER_OPERATOR(+, add)
SINTER_OPERATOR(-, sub)
SINTER_OPERATOR(*, mul)
SINTER_OPERATOR(/, div)
#undef SINTER_OPERATOR

}  // namespace sinter
