// Float division by a scalar as a multiplication and two fmas, with the same bits.
//
// With r the rounded reciprocal and q the rounded a * r, correcting q once by its residual gives
// the rounded quotient (Brisebarre, Muller and Raina), unless something overflows or underflows.
// That is ruled out by keeping both exponents moderate. A zero keeps its sign if the divisor is
// positive.
#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "jit/llvm/operators.hpp"
#include "jit/rules/rules.hpp"
#include "support/tuning.hpp"

namespace sinter::jit {
namespace {

// Scalars are moderate within these powers of two, and dividends within the next.
constexpr int kScalarExponent = 30, kDividendExponent = 90;

// Matching.

bool waits_for_divider(const IndexedProgram& program, Id loop) {
  int divider = 0, others = 0;
  for (Id id = loop + 1; id < program.end_of(loop); ++id) {
    const Instruction& in = program.code[id];
    if (in.varying) (uses_divider(in) ? divider : others) += cost_of(in);
  }
  return divider * tuning::kWorkHiddenByDivider > others;
}

bool divides_by_scalar(const Instruction& in, Id loop) {
  return in.prim == Prim::Div && is_float(in.type) && in.varying && in.b < loop;
}

// A finite value that is zero or between 2^low and 2^high in size, if these scalars are moderate.
struct Range {
  int low, high;
  std::set<Id> scalars;
};

// What is computed from integers, such as pixels, has a range, and needs no check in each lane.
class Ranges {
 public:
  Ranges(const IndexedProgram& program, Id loop) : program_(program), loop_(loop) {
    for (const Id id : program.held_by(loop)) {
      const Instruction& in = program.code[id];
      if (!in.varying || !is_float(in.type)) continue;
      const std::optional<Range> range = derive(in);
      if (range && range->low >= -kDividendExponent && range->high <= kDividendExponent)
        known_[id] = *range;
    }
  }

  std::optional<Range> of(Id id) const {
    if (id < loop_) return Range{-kScalarExponent, kScalarExponent, {id}};
    return known_.contains(id) ? std::optional(known_.at(id)) : std::nullopt;
  }

 private:
  std::optional<Range> derive(const Instruction& in) const {
    if (in.prim == Prim::Convert && !is_float(program_.code[in.a].type))
      return Range{0, 8 * size_of(program_.code[in.a].type), {}};
    const bool adds = in.prim == Prim::Add || in.prim == Prim::Sub;
    if (!adds && in.prim != Prim::Mul && !divides_by_scalar(in, loop_)) return std::nullopt;
    std::optional<Range> a = of(in.a), b = of(in.b);
    if (!a || !b) return std::nullopt;
    a->scalars.merge(b->scalars);
    // A moderate scalar's range is that of its reciprocal too.
    if (!adds) return Range{a->low + b->low, a->high + b->high, a->scalars};
    const int digits = in.type == Type::F32 ? 24 : 53;
    return Range{std::min(a->low, b->low) - digits, std::max(a->high, b->high) + 1, a->scalars};
  }

  const IndexedProgram& program_;
  Id loop_;
  std::map<Id, Range> known_;
};

struct Division {
  Id id;
  bool checks_dividend;
};

struct Match {
  std::vector<Division> divisions;
  std::set<Id> divisors;  // which must be positive and moderate
  std::set<Id> scalars;   // the others, which must be zero or of moderate size
};

Match match(const IndexedProgram& program, Id loop) {
  Match found;
  if (!waits_for_divider(program, loop)) return found;
  const Ranges ranges(program, loop);
  for (const Id id : program.held_by(loop)) {
    const Instruction& in = program.code[id];
    if (!divides_by_scalar(in, loop)) continue;
    const std::optional<Range> dividend = ranges.of(in.a);
    found.divisions.push_back({id, !dividend});
    found.divisors.insert(in.b);
    if (dividend) found.scalars.insert(dividend->scalars.begin(), dividend->scalars.end());
  }
  std::erase_if(found.scalars, [&](Id id) { return found.divisors.contains(id); });
  return found;
}

// Emitting.

Value is_moderate(const Value& scalar) {
  return (scalar > std::ldexp(1.0, -kScalarExponent)) & (scalar < std::ldexp(1.0, kScalarExponent));
}

Value is_zero_or_moderate(const Value& scalar) { return is_moderate(abs(scalar)) | (scalar == 0); }

// Set in some lane unless all of `a` is zero or in the middle half of the exponents, which the
// subtraction moves to where their highest bit is clear.
Value has_extreme_exponent(const Value& a) {
  const Value lowest = constant_like(a, a.type == Type::F32 ? 0x1p-64 : 0x1p-512);
  const Value moved = select(a != 0, bits_of(a) - bits_of(lowest), 0);
  Value all = moved.part(0);
  for (int k = 1; k < moved.shape.parts; ++k) all = all | moved.part(k);
  return (all & bits_of(constant_like(a, 2))) != 0;
}

Value emit(const Site& site, const Division& division) {
  const Instruction& in = site.program.code[division.id];
  const Value &a = site.values[in.a], &divisor = site.values[in.b];
  const Value reciprocal = hoisted(divisor, [&] { return constant_like(divisor, 1) / divisor; });
  const auto multiply = [&] {
    const Value estimate = a * reciprocal;
    return fma(-fma(estimate, divisor, -a), reciprocal, estimate);
  };
  if (!division.checks_dividend) return multiply();
  return rarely(has_extreme_exponent(a), multiply, [&] { return a / divisor; });
}

}  // namespace

void apply_reciprocal_division(const Site& site, Replacements& found) {
  if (!site.emitter.target.has_fma()) return;
  const auto [divisions, divisors, scalars] = match(site.program, site.loop);
  for (const Division& division : divisions)
    found.in_main_loop[division.id] = [site, division] { return emit(site, division); };
  for (const Id id : divisors)
    found.assumptions.emplace_back([site, id] { return is_moderate(site.values[id]); });
  for (const Id id : scalars)
    found.assumptions.emplace_back([site, id] { return is_zero_or_moderate(site.values[id]); });
}

}  // namespace sinter::jit
