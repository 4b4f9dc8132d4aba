// Emitter::apply spelled as C++ arithmetic. A C++ number becomes a constant of the other operand's
// type.
#pragma once

#include <bit>

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

Value integer(Emitter& emitter, int64_t number, Type type = Type::I64);
Value constant_like(const Value& model, double number);
/// The numbers 0, 1 and so on.
Value lane_numbers(Emitter& emitter, Type type, Shape shape);
/// The mask of the first `count` lanes, `count` being an I64 scalar from 1 to their number.
Value first_lanes(const Value& count, Shape shape);
/// The same mask, in the form that Target::has_wide_masks asks for.
Value wide_mask(const Value& mask);

/// The elements in vectors of `lanes` lanes, repeated if they are too few to fill one; and back.
Value to_whole_vectors(const Value& value, int lanes);
Value from_whole_vectors(const Value& value, Shape shape);

constexpr Type integer_type(int bytes, bool with_sign) {
  const int narrowest = static_cast<int>(with_sign ? Type::I8 : Type::U8);
  return static_cast<Type>(narrowest + std::countr_zero(static_cast<unsigned>(bytes)));
}

#define SINTER_BINARY(name)                   \
  Value name(const Value& a, const Value& b); \
  Value name(const Value& a, double b);
SINTER_BINARY(operator+)
SINTER_BINARY(operator-)
SINTER_BINARY(operator*)
SINTER_BINARY(operator/)
SINTER_BINARY(operator&)
SINTER_BINARY(operator|)
SINTER_BINARY(operator^)
SINTER_BINARY(operator<<)
SINTER_BINARY(operator>>)
SINTER_BINARY(operator==)
SINTER_BINARY(operator!=)
SINTER_BINARY(operator<)
SINTER_BINARY(operator<=)
SINTER_BINARY(operator>)
SINTER_BINARY(operator>=)
SINTER_BINARY(min)
SINTER_BINARY(max)
#undef SINTER_BINARY

Value operator-(const Value& a);
Value operator~(const Value& a);
Value abs(const Value& a);
Value is_not_nan(const Value& a);
Value fma(const Value& a, const Value& b, const Value& c);
Value select(const Value& condition, const Value& a, const Value& b);
Value select(const Value& condition, const Value& a, double b);
/// Not to Bool, and a float must be in the range of the integer that it becomes.
Value cast(const Value& a, Type type);
Value bitcast(const Value& a, Type type);
/// A float's bits, as an unsigned integer.
Value bits_of(const Value& a);
/// The lanes that are set in both masks, either of which may be "not given".
Value both(const Value& a, const Value& b);

}  // namespace sinter::jit
