#include "jit/vector/primitives.hpp"

#include <cmath>

#include "jit/llvm/control.hpp"
#include "jit/llvm/operators.hpp"
#include "jit/vector/bfloats.hpp"
#include "jit/vector/functions.hpp"
#include "jit/vector/integer_division.hpp"

namespace sinter::jit {
namespace {

// LLVM has saturating conversions, but on x86 it does them one lane at a time.
Value saturate(const Value& x, Type type) {
  Emitter& emitter = *x.emitter;
  const int digits = 8 * size_of(type) - is_signed(type);
  const int precision = x.type == Type::F32 ? 24 : 53;
  const double limit = std::ldexp(1.0, digits);
  const double highest = limit - std::ldexp(1.0, std::max(0, digits - precision));
  // For an unsigned type, taking the maximum already turns a NaN into 0.
  const Value raised = is_signed(type) ? max(select(is_not_nan(x), x, 0), -limit) : max(x, 0);
  const Value result = cast(cast(min(raised, highest), digits < 32 ? Type::I32 : type), type);
  if (digits <= precision) return result;
  return select(x >= limit, emitter.constant(type, identity_of(Combine::Min, type)), result);
}

// Rounding to Float64 and then to Float32 would round twice. So the low bits of a number that is
// too long for Float64 are first replaced by one bit that says whether any was set.
Value long_to_single(const Value& x) {
  const Value marked = (x | ((x & 0x7ff) + 0x7ff)) & ~0x7ff;
  const Value is_short = bitcast(abs(x), Type::U64) < 0x1p53;
  return cast(cast(select(is_short, x, marked), Type::F64), Type::F32);
}

Value convert(const Value& x, Type type);

// Whether `x` is the same after going through I32 on its way to `type`.
Value fits_32_bits(const Value& x, Type type) {
  if (is_signed(x.type)) return bits_of(x + 0x1p31) < 0x1p32;
  if (is_unsigned(x.type)) return x < 0x1p31;
  return is_signed(type) ? abs(x) < 0x1p31 : (x >= 0) & (x < 0x1p31);
}

// Without instructions for 64-bit integers, those that fit 32 bits go by way of these.
Value convert_longs(const Value& x, Type type) {
  Emitter& emitter = *x.emitter;
  const auto one_by_one = [&] {
    return lane_by_lane(emitter, {x}, type, [&](const Value&, std::span<const Value> lane) {
      return convert(lane[0], type);
    });
  };
  return choose(emitter.any(~fits_32_bits(x, type)), Odds::Rare, one_by_one,
                [&] { return cast(cast(x, Type::I32), type); });
}

Value convert(const Value& x, Type type) {
  if (x.type == type) return x;
  if (type == Type::Bool) return x != 0;
  const Type whole = is_float(type) ? x.type : type;
  if (is_float(x.type) != is_float(type) && size_of(whole) == 8 && x.varying() &&
      !x.emitter->target.converts_longs())
    return convert_longs(x, type);
  if (is_float(x.type)) return is_float(type) ? cast(x, type) : saturate(x, type);
  if (x.type == Type::Bool && is_float(type))
    return select(x, constant_like(x.emitter->constant(type, 0), 1), 0);
  if (size_of(x.type) == 8 && type == Type::F32 && !x.emitter->target.is_avx512())
    return long_to_single(x);
  return cast(x, type);
}

// `usual`, but `x` where that is NaN. A scalar is tested where it is made, and so outside loops.
Value unless_nan(const Value& x, const Value& usual) {
  return select(hoisted(x, [&] { return ~is_not_nan(x); }), x, usual);
}

}  // namespace

Value compute(Prim prim, Type type, const Value& a, const Value& b, const Value& c) {
  Emitter& emitter = *a.emitter;
  switch (prim) {
    case Prim::Div:
      if (!is_float(type)) return divide_integers(a, b);
      break;
    case Prim::Fma:
      if (!emitter.target.has_fma()) return emulate_fma(a, b, c);
      break;
    case Prim::Shl:
    case Prim::Shr: return emitter.apply(prim, type, a, b & (8 * size_of(type) - 1));
    case Prim::Convert: return convert(a, type);
    case Prim::FromHalf:
      if (!emitter.target.converts_halves()) return emulate_from_half(a);
      break;
    case Prim::ToHalf:
      if (!emitter.target.converts_halves()) return emulate_to_half(a);
      break;
    case Prim::UnpackBFloat16: return unpack_bfloat16(a);
    case Prim::PackBFloat16: return pack_bfloat16(a);
    case Prim::FloorDiv: return divide_and_floor(a, b);
    case Prim::MinOrNan: return unless_nan(a, min(a, b));
    case Prim::MaxOrNan: return unless_nan(a, max(a, b));
    default: break;
  }
  return emitter.apply(prim, type, a, b, c);
}

}  // namespace sinter::jit
