#include "jit/rules/reciprocals.hpp"

#include <algorithm>
#include <cmath>

#include "jit/llvm/control.hpp"
#include "jit/llvm/operators.hpp"
#include "jit/passes/nest.hpp"

namespace sinter::jit {
namespace {

// Scalars are moderate within these powers of two, and dividends within the next.
constexpr int kScalarExponent = 30, kDividendExponent = 90;

int digits_of(Type type) { return type == Type::F32 ? 24 : 53; }

Value is_moderate(const Value& scalar) {
  return (scalar > std::ldexp(1.0, -kScalarExponent)) & (scalar < std::ldexp(1.0, kScalarExponent));
}

// Set in some lane unless all of `a` is zero or in the middle half of the exponents, which the
// subtraction moves to where their highest bit is clear.
Value has_extreme_exponent(const Value& a) {
  const Value lowest = constant_like(a, a.type == Type::F32 ? 0x1p-64 : 0x1p-512);
  const Value moved = select(a != 0, bits_of(a) - bits_of(lowest), 0);
  Value all = moved.part(0);
  for (int k = 1; k < moved.shape.parts; ++k) all = all | moved.part(k);
  return (all & bits_of(constant_like(a, 2))) != 0;
}

}  // namespace

Reciprocals::Reciprocals(const Program& program, Id loop) : loop_(loop) {
  for (const Id id : held_by(program, loop)) {
    const Instruction& in = program.code[id];
    if (!in.varying || !is_float(in.type)) continue;
    if (in.prim == Prim::Div && in.b < loop) {
      const std::optional<Range> dividend = range_of(in.a);
      needs_check_[id] = !dividend;
      divisors_.insert(in.b);
      if (dividend) scalars_.insert(dividend->scalars.begin(), dividend->scalars.end());
    }
    const std::optional<Range> range = derive_range(program, id);
    if (range && range->low >= -kDividendExponent && range->high <= kDividendExponent)
      ranges_[id] = *range;
  }
}

std::optional<Reciprocals::Range> Reciprocals::range_of(Id id) const {
  if (id < loop_) return Range{-kScalarExponent, kScalarExponent, {id}};
  const auto found = ranges_.find(id);
  return found == ranges_.end() ? std::nullopt : std::optional(found->second);
}

// What is computed from integers, such as pixels, needs no check in each lane.
std::optional<Reciprocals::Range> Reciprocals::derive_range(const Program& program, Id id) const {
  const Instruction& in = program.code[id];
  if (in.prim == Prim::Convert && !is_float(program.code[in.a].type))
    return Range{0, 8 * size_of(program.code[in.a].type), {}};
  if (in.prim < Prim::Add || in.prim > Prim::Div) return std::nullopt;
  std::optional<Range> a = range_of(in.a), b = range_of(in.b);
  if (!a || !b || (in.prim == Prim::Div && !covers(id))) return std::nullopt;
  a->scalars.merge(b->scalars);
  // A moderate scalar's range is that of its reciprocal too.
  if (in.prim >= Prim::Mul) return Range{a->low + b->low, a->high + b->high, a->scalars};
  return Range{std::min(a->low, b->low) - digits_of(in.type), std::max(a->high, b->high) + 1,
               a->scalars};
}

Value Reciprocals::hold(Emitter& emitter, const std::vector<Value>& values) const {
  Value all = emitter.constant(Type::Bool, 1);
  for (const Id id : divisors_) all = all & is_moderate(values[id]);
  for (const Id id : scalars_)
    if (!divisors_.contains(id)) all = all & (is_moderate(abs(values[id])) | (values[id] == 0));
  return all;
}

Value Reciprocals::divide(Id division, const Value& a, const Value& divisor) const {
  Value reciprocal;
  a.emitter->beside(divisor, [&] { reciprocal = constant_like(divisor, 1) / divisor; });
  const auto multiply = [&] {
    const Value estimate = a * reciprocal;
    return fma(-fma(estimate, divisor, -a), reciprocal, estimate);
  };
  if (!needs_check_.at(division)) return multiply();
  return rarely(has_extreme_exponent(a), multiply, [&] { return a / divisor; });
}

}  // namespace sinter::jit
