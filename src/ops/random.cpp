#include "ops/random.hpp"

#include <cmath>

namespace sinter::ops {
namespace {

// The top `digits` bits of an unsigned word, as a fraction. CPUs convert signed integers faster.
Value fraction(Value word, int digits) {
  const bool wide = word.type() == Type::U64;
  const Value top = bitcast(word >> ((wide ? 64 : 32) - digits), wide ? Type::I64 : Type::I32);
  return convert(top, wide ? Type::F64 : Type::F32) * std::ldexp(1.0, -digits);
}

// Box and Muller's transform; `radial` is never 0.
Value normal(Value radial, Value turn) {
  return sqrt(-2 * log(radial)) * cos(2 * std::numbers::pi * turn);
}

Value low_word(Value bits) { return bits & 0xffffffff; }

}  // namespace

Value uniform32(Value counter, Value key) {
  return fraction(convert(philox(counter, key), Type::U32), 24);
}

Value uniform64(Value counter, Value key) { return fraction(philox(counter, key), 53); }

Value normal32(Value counter, Value key) {
  const Value bits = philox(counter, key);
  return normal(fraction(convert(bits, Type::U32), 31) + 0x1p-32,
                fraction(convert(bits >> 32, Type::U32), 24));
}

// The second number comes from the far half of the stream, which no draw reaches.
Value normal64(Value counter, Value key) {
  const Value opposite = counter ^ counter.builder->bits(Type::U64, uint64_t{1} << 63);
  return normal(uniform64(counter, key) + 0x1p-53, uniform64(opposite, key));
}

// The upper half of bits * limit: a vector unit can multiply, but not divide.
Value random_below(Value counter, Value key, Value limit) {
  const Value bits = philox(counter, key);
  const Value lower = (bits >> 32) * low_word(limit) + (low_word(bits) * low_word(limit) >> 32);
  const Value middle = low_word(bits) * (limit >> 32) + low_word(lower);
  return bitcast((bits >> 32) * (limit >> 32) + (lower >> 32) + (middle >> 32), Type::I64);
}

}  // namespace sinter::ops
