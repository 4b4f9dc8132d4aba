#include "integer_division.hpp"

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

}  // namespace sinter::jit
