#include "jit/llvm/operators.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace sinter::jit {

Value integer(Emitter& emitter, int64_t number, Type type) {
  return emitter.constant(type, static_cast<uint64_t>(number));
}

Value constant_like(const Value& model, double number) {
  Emitter& emitter = *model.emitter;
  if (model.type == Type::F64) return emitter.constant(Type::F64, std::bit_cast<uint64_t>(number));
  if (model.type == Type::F32)
    return emitter.constant(Type::F32, std::bit_cast<uint32_t>(static_cast<float>(number)));
  return integer(emitter, static_cast<int64_t>(number), model.type);
}

Value lane_numbers(Emitter& emitter, Type type, Shape shape) {
  std::vector<uint64_t> numbers(shape.elements());
  std::iota(numbers.begin(), numbers.end(), 0);
  return emitter.regroup(emitter.constants(type, numbers), shape.lanes);
}

Value first_lanes(const Value& count, Shape shape) {
  Emitter& emitter = *count.emitter;
  if (emitter.target.is_avx512() && shape.parts == 1) {
    const Value ones = integer(emitter, -1, Type::U64);
    return emitter.to_mask(ones >> bitcast(-count & 63, Type::U64), shape.lanes);
  }
  const int bytes = emitter.target.vector_bytes() / shape.lanes;
  const Type type = integer_type(std::clamp(bytes, shape.elements() > 127 ? 2 : 1, 8), true);
  return wide_mask(lane_numbers(emitter, type, shape) < cast(count, type));
}

Value to_whole_vectors(const Value& value, int lanes) {
  const int copies = std::max(1, lanes / value.shape.elements());
  return value.emitter->regroup(join(std::vector(copies, value)), lanes);
}

Value from_whole_vectors(const Value& value, Shape shape) {
  Value result = value.emitter->regroup(value, shape.lanes);
  result.shape = shape;
  return result;
}

Value wide_mask(const Value& mask) {
  Emitter& emitter = *mask.emitter;
  if (!emitter.target.has_wide_masks(mask.shape.lanes)) return mask;
  return select(mask, integer(emitter, -1, Type::I32), 0) < 0;
}

#define SINTER_BINARY(name, type, prim, first, second)        \
  Value name(const Value& a, const Value& b) {                \
    return a.emitter->apply(Prim::prim, type, first, second); \
  }                                                           \
  Value name(const Value& a, double b) { return name(a, constant_like(a, b)); }
SINTER_BINARY(operator+, a.type, Add, a, b)
SINTER_BINARY(operator-, a.type, Sub, a, b)
SINTER_BINARY(operator*, a.type, Mul, a, b)
SINTER_BINARY(operator/, a.type, Div, a, b)
SINTER_BINARY(operator&, a.type, And, a, b)
SINTER_BINARY(operator|, a.type, Or, a, b)
SINTER_BINARY(operator^, a.type, Xor, a, b)
SINTER_BINARY(operator<<, a.type, Shl, a, b)
SINTER_BINARY(operator>>, a.type, Shr, a, b)
SINTER_BINARY(operator==, Type::Bool, Eq, a, b)
SINTER_BINARY(operator!=, Type::Bool, Ne, a, b)
SINTER_BINARY(operator<, Type::Bool, Lt, a, b)
SINTER_BINARY(operator<=, Type::Bool, Le, a, b)
SINTER_BINARY(operator>, Type::Bool, Lt, b, a)
SINTER_BINARY(operator>=, Type::Bool, Le, b, a)
SINTER_BINARY(min, a.type, Min, a, b)
SINTER_BINARY(max, a.type, Max, a, b)
#undef SINTER_BINARY

Value operator-(const Value& a) { return a.emitter->apply(Prim::Neg, a.type, a); }
Value operator~(const Value& a) { return a ^ -1; }
Value abs(const Value& a) { return a.emitter->apply(Prim::Abs, a.type, a); }

Value is_not_nan(const Value& a) { return a.emitter->apply(Prim::Eq, Type::Bool, a, a); }

Value fma(const Value& a, const Value& b, const Value& c) {
  return a.emitter->apply(Prim::Fma, a.type, a, b, c);
}

Value select(const Value& condition, const Value& a, const Value& b) {
  return a.emitter->apply(Prim::Select, a.type, condition, a, b);
}

Value select(const Value& condition, const Value& a, double b) {
  return select(condition, a, constant_like(a, b));
}

Value cast(const Value& a, Type type) { return a.emitter->apply(Prim::Convert, type, a); }
Value bitcast(const Value& a, Type type) { return a.emitter->apply(Prim::Bitcast, type, a); }
Value bits_of(const Value& a) { return bitcast(a, integer_type(size_of(a.type), false)); }

Value both(const Value& a, const Value& b) { return !a ? b : !b ? a : a & b; }

}  // namespace sinter::jit
