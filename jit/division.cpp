#include "division.hpp"

#include "control.hpp"
#include "operators.hpp"

namespace sinter::jit {
namespace {

// Float64 divides integers below this exactly, also by the enlarged reciprocal.
constexpr double kExactLimit = 0x1p48;

Value or_one(const Value& divisor) { return select(divisor != 0, divisor, 1); }

Value unsigned_magnitude(const Value& x) { return bits_of(abs(x)); }

// An integer below 2^52 in the low bits of 2^52 converts without the instruction.
Value to_real(const Value& x) {
  if (size_of(x.type) <= 4) return cast(x, size_of(x.type) == 4 ? Type::F64 : Type::F32);
  if (x.emitter->target.converts_longs() || !x.varying()) return cast(x, Type::F64);
  const Value offset = constant_like(bitcast(x, Type::F64), 0x1p52);
  return bitcast(x | bits_of(offset), Type::F64) - offset;
}

Value truncate(const Value& real, Type type) {
  if (size_of(type) < 4) return cast(cast(real, Type::I32), type);
  if (size_of(type) == 4 || real.emitter->target.converts_longs()) return cast(real, type);
  const Value offset = constant_like(real, 0x1p52);
  return bits_of(real.emitter->apply(Prim::Trunc, Type::F64, real) + offset) ^ bits_of(offset);
}

// A quotient that is not whole lies at least 1 / b below the next integer, which is more than the
// rounding errors. The reciprocal is enlarged by a few ULP so that a whole one is not missed.
Value divide_as_reals(const Value& a, const Value& b) {
  if (b.varying()) return truncate(to_real(a) / to_real(b), a.type);
  Value reciprocal;
  a.emitter->beside(b, [&] {
    const Value real = to_real(b);
    reciprocal = constant_like(real, real.type == Type::F32 ? 1 + 0x1p-20 : 1 + 0x1p-50) / real;
  });
  return truncate(to_real(a) * reciprocal, a.type);
}

Value divide_magnitudes(const Value& a, const Value& b) {
  if (!a.varying() && !b.varying()) return a / b;
  if (size_of(a.type) < 8) return divide_as_reals(a, b);
  return rarely((a | b) >= kExactLimit, [&] { return divide_as_reals(a, b); },
                [&] {
                  return lane_by_lane(
                      *a.emitter, {a, b}, a.type,
                      [](const Value&, std::span<const Value> x) { return x[0] / x[1]; });
                });
}

}  // namespace

Value divide_integers(const Value& a, const Value& b) {
  Value divisor;
  const auto prepare = [&] { divisor = or_one(unsigned_magnitude(b)); };
  if (b.varying())
    prepare();
  else
    a.emitter->beside(b, prepare);
  const Value quotient = bitcast(divide_magnitudes(unsigned_magnitude(a), divisor), a.type);
  return is_signed(a.type) ? select((a ^ b) < 0, -quotient, quotient) : quotient;
}

// With r the rounded reciprocal and q the rounded a * r, correcting q once by its residual gives
// the rounded quotient (Brisebarre, Muller and Raina), unless something overflows or underflows.
// That is ruled out by keeping both exponents moderate. A zero keeps its sign if the divisor is
// positive.
Value divide_by_reciprocal(const Value& a, const Value& divisor) {
  Emitter& emitter = *a.emitter;
  const bool single = a.type == Type::F32;
  Value reciprocal, moderate;
  emitter.beside(divisor, [&] {
    const double limit = single ? 0x1p30 : 0x1p250;
    reciprocal = constant_like(divisor, 1) / divisor;
    moderate = (divisor > 1 / limit) & (divisor < limit);
  });
  const auto divide = [&] { return a / divisor; };
  const auto multiply = [&] {
    const Value estimate = a * reciprocal;
    return fma(-fma(estimate, divisor, -a), reciprocal, estimate);
  };
  const auto checked = [&] {
    // The exponent's highest bit is clear after this for the middle half of the exponents.
    const Value moved = bits_of(a) - bits_of(constant_like(a, single ? 0x1p-64 : 0x1p-512));
    const Value marks = select(a != 0, moved, 0);
    Value all = marks.part(0);
    for (int k = 1; k < marks.shape.parts; ++k) all = all | marks.part(k);
    return rarely((all & bits_of(constant_like(a, 2))) != 0, multiply, divide);
  };
  return choose(moderate, Odds::Usual, checked, divide);
}

}  // namespace sinter::jit
