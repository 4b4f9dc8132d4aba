#include "interpreter/loops/map.hpp"
#include "interpreter/loops/operations.hpp"

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

constexpr Form kFirstVaries = 0b01, kSecondVaries = 0b10;

template <class Op, class T>
StepFunction unary(Form form) {
  return Map<Op, T>::template step<>(form);
}

// For operations that commute, or that seldom have a fixed first operand.
template <class Op, class T>
StepFunction binary(Form form) {
  return Map<Op, T, T>::template step<kFirstVaries>(form);
}

template <class Op, class T>
StepFunction two_sided(Form form) {
  return Map<Op, T, T>::template step<kFirstVaries, kSecondVaries>(form);
}

template <class T>
StepFunction float_step(Prim prim, Form form) {
  switch (prim) {
    case Prim::Div: return two_sided<op::Div, T>(form);
    case Prim::Min: return two_sided<op::Min, T>(form);
    case Prim::Max: return two_sided<op::Max, T>(form);
    case Prim::Sqrt: return unary<op::Sqrt, T>(form);
    case Prim::Floor: return unary<op::Floor, T>(form);
    case Prim::Ceil: return unary<op::Ceil, T>(form);
    case Prim::Trunc: return unary<op::Trunc, T>(form);
    case Prim::Round: return unary<op::Round, T>(form);
    default: return nullptr;
  }
}

template <class T>
StepFunction integer_step(Prim prim, Form form) {
  switch (prim) {
    case Prim::Div: return binary<op::Div, T>(form);
    case Prim::Min: return binary<op::Min, T>(form);
    case Prim::Max: return binary<op::Max, T>(form);
    case Prim::And: return binary<op::And, Bits<T>>(form);
    case Prim::Or: return binary<op::Or, Bits<T>>(form);
    case Prim::Xor: return binary<op::Xor, Bits<T>>(form);
    case Prim::Shl: return binary<op::Shl, Bits<T>>(form);
    case Prim::Shr: return binary<op::Shr, T>(form);
    default: return nullptr;
  }
}

template <class From>
StepFunction convert_step(Type result, Form form) {
  if (result == Type::Bool) return unary<op::NonZero, Signless<From>>(form);
  return with_type(result, [form]<class To>(To) {
    if constexpr (std::is_floating_point_v<From> || std::is_floating_point_v<To>)
      return unary<op::Convert<To>, From>(form);
    else if constexpr (sizeof(To) > sizeof(From))
      return unary<op::Convert<Bits<To>>, From>(form);
    else
      return unary<op::Convert<Bits<To>>, Bits<From>>(form);
  });
}

template <class T>
StepFunction typed_step(Prim prim, Type result, Form form) {
  switch (prim) {
    case Prim::Add: return binary<op::Add, Signless<T>>(form);
    case Prim::Sub: return two_sided<op::Sub, Signless<T>>(form);
    case Prim::Mul: return binary<op::Mul, Signless<T>>(form);
    case Prim::Neg: return unary<op::Neg, Signless<T>>(form);
    case Prim::Abs: return unary<op::Abs, T>(form);
    case Prim::Eq: return binary<op::Eq, Signless<T>>(form);
    case Prim::Ne: return binary<op::Ne, Signless<T>>(form);
    case Prim::Lt: return two_sided<op::Lt, T>(form);
    case Prim::Le: return two_sided<op::Le, T>(form);
    case Prim::Select:
      return Map<op::Select, Bool, Bits<T>, Bits<T>>::template step<0b001, 0b011, 0b101>(form);
    case Prim::Convert: return convert_step<T>(result, form);
    default: break;
  }
  if constexpr (std::is_floating_point_v<T>)
    return float_step<T>(prim, form);
  else
    return integer_step<T>(prim, form);
}

}  // namespace

StepFunction arithmetic_step(Prim prim, Type result, Type operand, Form form) {
  return with_type(prim == Prim::Select ? result : operand,
                   [=]<class T>(T) { return typed_step<T>(prim, result, form); });
}

StepFunction extreme_step(Combine combine, Type type, Form form) {
  return with_float(type, [=]<class T>(T) {
    return combine == Combine::Min ? Map<op::Least, T, T>::template step<>(form)
                                   : Map<op::Greatest, T, T>::template step<>(form);
  });
}

}  // namespace sinter::interpreter::SINTER_LEVEL
