#include "interpreter/loops/map.hpp"
#include "interpreter/loops/operations.hpp"

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

constexpr Form kFirstVaries = 0b01, kSecondVaries = 0b10;

template <class Op, class T>
Handler unary(Form form) {
  return Map<Op, T>::template handler<>(form);
}

// For operations that commute, or that seldom have a fixed first operand.
template <class Op, class T>
Handler binary(Form form) {
  return Map<Op, T, T>::template handler<kFirstVaries>(form);
}

template <class Op, class T>
Handler two_sided(Form form) {
  return Map<Op, T, T>::template handler<kFirstVaries, kSecondVaries>(form);
}

template <class T>
Handler float_handler(Prim prim, Form form) {
  switch (prim) {
    case Prim::Div: return two_sided<op::Div, T>(form);
    case Prim::Min: return two_sided<op::Min, T>(form);
    case Prim::Max: return two_sided<op::Max, T>(form);
    case Prim::MinOrNan: return two_sided<op::MinOrNan, T>(form);
    case Prim::MaxOrNan: return two_sided<op::MaxOrNan, T>(form);
    case Prim::Sqrt: return unary<op::Sqrt, T>(form);
    case Prim::Floor: return unary<op::Floor, T>(form);
    case Prim::Ceil: return unary<op::Ceil, T>(form);
    case Prim::Trunc: return unary<op::Trunc, T>(form);
    case Prim::Round: return unary<op::Round, T>(form);
    default: return nullptr;
  }
}

template <class T>
Handler integer_handler(Prim prim, Form form) {
  switch (prim) {
    case Prim::Div: return binary<op::Div, T>(form);
    case Prim::FloorDiv: return binary<op::FloorDiv, std::make_signed_t<T>>(form);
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
Handler convert_handler(Type result, Form form) {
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
Handler typed_handler(Prim prim, Type result, Form form) {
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
      return Map<op::Select, Bool, Bits<T>, Bits<T>>::template handler<0b001, 0b011, 0b101>(form);
    case Prim::Convert: return convert_handler<T>(result, form);
    default: break;
  }
  if constexpr (std::is_floating_point_v<T>)
    return float_handler<T>(prim, form);
  else
    return integer_handler<T>(prim, form);
}

}  // namespace

Handler arithmetic_handler(Prim prim, Type result, Type operand, Form form) {
  if (prim == Prim::UnpackBFloat16) return unary<op::UnpackBFloat16, uint16_t>(form);
  if (prim == Prim::PackBFloat16) return unary<op::PackBFloat16, uint32_t>(form);
  return with_type(prim == Prim::Select ? result : operand,
                   [=]<class T>(T) { return typed_handler<T>(prim, result, form); });
}

Handler extreme_handler(Combine combine, Type type, Form form) {
  return with_float(type, [=]<class T>(T) {
    return combine == Combine::Min ? Map<op::Least, T, T>::template handler<>(form)
                                   : Map<op::Greatest, T, T>::template handler<>(form);
  });
}

}  // namespace sinter::interpreter::SINTER_LEVEL
