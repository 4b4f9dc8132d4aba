// Two float operations in one pass. A pass is bound by its loads and stores, so the second is free.
#include "interpreter/loops/map.hpp"
#include "interpreter/loops/operations.hpp"

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

template <class First, Then kThen>
struct Pair {
  template <class T>
  static T apply(T a, T b, T c) {
    const T t = First::apply(a, b);
    if constexpr (kThen == Then::Add) return t + c;
    if constexpr (kThen == Then::Multiply) return t * c;
    if constexpr (kThen == Then::Subtract) return t - c;
    if constexpr (kThen == Then::SubtractFrom) return c - t;
    return t * t;
  }
};

template <class T, class First, Form... kForms>
StepFunction step_after(Then then, Form form) {
  const auto with_third = [form]<class Op>(Op) {
    return Map<Op, T, T, T>::template only<kForms..., (kForms | 0b100)...>(form);
  };
  switch (then) {
    case Then::Add: return with_third(Pair<First, Then::Add>{});
    case Then::Multiply: return with_third(Pair<First, Then::Multiply>{});
    case Then::Subtract: return with_third(Pair<First, Then::Subtract>{});
    case Then::SubtractFrom: return with_third(Pair<First, Then::SubtractFrom>{});
    case Then::Square: break;
  }
  return Map<Pair<First, Then::Square>, T, T, T>::template only<kForms...>(form & 0b011);
}

}  // namespace

StepFunction pair_step(Type type, Prim first, Then then, Form form) {
  return with_float(type, [=]<class T>(T) {
    if (first == Prim::Add) return step_after<T, op::Add, 0b11, 0b01>(then, form);
    if (first == Prim::Mul) return step_after<T, op::Mul, 0b11, 0b01>(then, form);
    return step_after<T, op::Sub, 0b11, 0b01, 0b10>(then, form);
  });
}

}  // namespace sinter::interpreter::SINTER_LEVEL
