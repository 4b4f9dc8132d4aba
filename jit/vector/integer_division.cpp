#include "jit/vector/integer_division.hpp"

#include "jit/llvm/control.hpp"
#include "jit/llvm/operators.hpp"

namespace sinter::jit {
namespace {

// Float64 and Float32 divide integers below these exactly, also by the enlarged reciprocal.
constexpr double kExactLimit = 0x1p48, kExactLimitOfSingle = 0x1p19;

// A 64-bit integer is below kExactLimit and not negative. In the low bits of 2^52, it converts
// without the instruction.
Value to_real(const Value& x, Type real) {
  if (size_of(x.type) <= 4 || x.emitter->target.converts_longs() || !x.varying())
    return cast(x, real);
  const Value offset = constant_like(bitcast(x, Type::F64), 0x1p52);
  return bitcast(x | bits_of(offset), Type::F64) - offset;
}

Value truncate(const Value& real, Type type) {
  if (real.type == Type::F32) return cast(cast(real, Type::I32), type);
  if (size_of(type) == 4 || real.emitter->target.converts_longs()) return cast(real, type);
  const Value offset = constant_like(real, 0x1p52);
  return bits_of(real.emitter->apply(Prim::Trunc, Type::F64, real) + offset) ^ bits_of(offset);
}

// a / max(|b|, 1). A quotient that is not whole lies at least 1 / b short of the next integer,
// which is more than the rounding errors. The reciprocal is enlarged by a few ULP so that a whole
// one is not missed.
Value divide_as(Type real, const Value& a, const Value& b) {
  const auto size = [&] { return max(abs(to_real(b, real)), 1); };
  // A dividend that suits Float32 fits I32, which takes fewer instructions to convert than U32.
  const Value dividend = to_real(real == Type::F32 ? cast(a, Type::I32) : a, real);
  if (b.varying()) return truncate(dividend / size(), a.type);
  const Value reciprocal = hoisted(b, [&] {
    const Value divisor = size();
    return constant_like(divisor, real == Type::F32 ? 1 + 0x1p-20 : 1 + 0x1p-50) / divisor;
  });
  return truncate(dividend * reciprocal, a.type);
}

// Arithmetic on pixels has 32 bits, but seldom uses them.
Value divide_short(const Value& a, const Value& b) {
  if (size_of(a.type) < 4) return divide_as(Type::F32, a, b);
  const Value is_large = a.emitter->any(bits_of(a) >= kExactLimitOfSingle);
  return choose(
      is_large, Odds::Even, [&] { return divide_as(Type::F64, a, b); },
      [&] { return divide_as(Type::F32, a, b); });
}

Value divide_unsigned(const Value& a, const Value& b) {
  if (!a.varying() && !b.varying()) return a / max(b, 1);
  const auto one_by_one = [&] {
    return lane_by_lane(*a.emitter, {a, b}, a.type, [](const Value&, std::span<const Value> x) {
      return divide_unsigned(x[0], x[1]);
    });
  };
  return rarely((a | b) >= kExactLimit, [&] { return divide_as(Type::F64, a, b); }, one_by_one);
}

Value negated_where_negative(const Value& x, const Value& model) {
  return is_signed(x.type) ? select(model < 0, -x, x) : x;
}

// For b > 0 and a < 0, the floored quotient is ~(~a / b). For b < 0 it is the complement of that of
// a - 1 and -b. So an unsigned division between two conditional complements serves all signs.
Value floor_by_complements(const Value& a, const Value& b) {
  const Value flip = hoisted(b, [&] { return b >> (8 * size_of(b.type) - 1); });
  const Value least = hoisted(flip, [&] { return -flip; });
  const Value negative = select(a < least, constant_like(a, -1), 0);
  const Value divisor = hoisted(b, [&] { return bits_of(abs(b)); });
  const Value quotient = divide_integers(bits_of((a + flip) ^ negative), divisor);
  return bitcast(quotient, a.type) ^ negative ^ flip;
}

}  // namespace

Value divide_integers(const Value& a, const Value& b) {
  if (size_of(a.type) < 8 && (a.varying() || b.varying()))
    return negated_where_negative(divide_short(a, b), b);
  const Value divisor = hoisted(b, [&] { return bits_of(abs(b)); });
  return negated_where_negative(bitcast(divide_unsigned(bits_of(abs(a)), divisor), a.type), a ^ b);
}

// Dividends are often all positive, and testing a chunk for that costs less than the complements.
Value divide_and_floor(const Value& a, const Value& b) {
  const auto for_any_sign = [&] { return floor_by_complements(a, b); };
  if (!a.varying() || b.varying()) return for_any_sign();
  return choose(a.emitter->any(a < 0) | (b < 0), Odds::Even, for_any_sign, [&] {
    return size_of(a.type) < 8 ? divide_short(a, b)
                               : bitcast(divide_unsigned(bits_of(a), bits_of(b)), a.type);
  });
}

}  // namespace sinter::jit
