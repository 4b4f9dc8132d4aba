// Primitives spelled as C++ arithmetic. A C++ number becomes a constant of the other operand's
// type.
#pragma once

#include "kernel/builder.hpp"

namespace sinter::kernel {

inline Value constant_like(Value model, double number) {
  return model.builder->constant(model.type(), number);
}

#define SINTER_BINARY(name, type, prim, first, second)                          \
  inline Value name(Value a, Value b) {                                         \
    return a.builder->compute(Prim::prim, type, first, second);                 \
  }                                                                             \
  inline Value name(Value a, double b) { return name(a, constant_like(a, b)); } \
  inline Value name(double a, Value b) { return name(constant_like(b, a), b); }
SINTER_BINARY(operator+, a.type(), Add, a, b)
SINTER_BINARY(operator-, a.type(), Sub, a, b)
SINTER_BINARY(operator*, a.type(), Mul, a, b)
SINTER_BINARY(operator/, a.type(), Div, a, b)
SINTER_BINARY(operator&, a.type(), And, a, b)
SINTER_BINARY(operator|, a.type(), Or, a, b)
SINTER_BINARY(operator^, a.type(), Xor, a, b)
SINTER_BINARY(operator<<, a.type(), Shl, a, b)
SINTER_BINARY(operator>>, a.type(), Shr, a, b)
SINTER_BINARY(min, a.type(), Min, a, b)
SINTER_BINARY(max, a.type(), Max, a, b)
SINTER_BINARY(floor_div, a.type(), FloorDiv, a, b)
SINTER_BINARY(min_or_nan, a.type(), MinOrNan, a, b)
SINTER_BINARY(max_or_nan, a.type(), MaxOrNan, a, b)
SINTER_BINARY(operator==, Type::Bool, Eq, a, b)
SINTER_BINARY(operator!=, Type::Bool, Ne, a, b)
SINTER_BINARY(operator<, Type::Bool, Lt, a, b)
SINTER_BINARY(operator<=, Type::Bool, Le, a, b)
SINTER_BINARY(operator>, Type::Bool, Lt, b, a)
SINTER_BINARY(operator>=, Type::Bool, Le, b, a)
#undef SINTER_BINARY

#define SINTER_UNARY(name, prim) \
  inline Value name(Value a) { return a.builder->compute(Prim::prim, a.type(), a); }
SINTER_UNARY(operator-, Neg)
SINTER_UNARY(abs, Abs)
SINTER_UNARY(sqrt, Sqrt)
SINTER_UNARY(floor, Floor)
SINTER_UNARY(ceil, Ceil)
SINTER_UNARY(trunc, Trunc)
SINTER_UNARY(round, Round)
#undef SINTER_UNARY

inline Value operator~(Value a) { return a ^ a.builder->bits(a.type(), ~uint64_t{0}); }
inline Value fma(Value a, Value b, Value c) {
  return a.builder->compute(Prim::Fma, a.type(), a, b, c);
}
inline Value convert(Value a, Type type) { return a.builder->compute(Prim::Convert, type, a); }
inline Value bitcast(Value a, Type type) { return a.builder->compute(Prim::Bitcast, type, a); }
inline Value unpack_bfloat16(Value a) {
  return a.builder->compute(Prim::UnpackBFloat16, Type::F32, a);
}
inline Value pack_bfloat16(Value a) { return a.builder->compute(Prim::PackBFloat16, Type::U16, a); }

inline Value select(Value condition, Value a, Value b) {
  return a.builder->compute(Prim::Select, a.type(), condition, a, b);
}
inline Value select(Value condition, Value a, double b) {
  return select(condition, a, constant_like(a, b));
}
inline Value select(Value condition, double a, Value b) {
  return select(condition, constant_like(b, a), b);
}

#define SINTER_CALL_1(name) \
  inline Value name(Value a) { return a.builder->call(Function::name, a); }
#define SINTER_CALL_2(name) \
  inline Value name(Value a, Value b) { return a.builder->call(Function::name, a, b); }
#define SINTER_FUNCTION(name, arity, ...) SINTER_CALL_##arity(name)
#include "kernel/functions.def"
#undef SINTER_CALL_1
#undef SINTER_CALL_2

}  // namespace sinter::kernel
