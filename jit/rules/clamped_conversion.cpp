// Rounding, clamping and converting to a short integer in three instructions.
//
// Clamps by scalars, rounding and the conversion's own saturation commute. So a chain of them is
// one clamp, between what the chain makes of the two infinities, and one conversion.
#include <algorithm>
#include <cmath>
#include <optional>

#include "jit/llvm/operators.hpp"
#include "jit/rules/rules.hpp"
#include "jit/vector/avx512.hpp"
#include "jit/vector/primitives.hpp"

namespace sinter::jit {
namespace {

// Matching.

struct Chain {
  Id source;
  std::vector<Instruction> links;  // from the source to the conversion; perhaps none
  Type result;
};

// What `in` works on if it is a link of a chain, or else kNone. Each link hands a NaN on.
Id linked_operand(const Instruction& in, Id loop) {
  switch (in.prim) {
    case Prim::Round: return in.a;
    case Prim::Min:
    case Prim::Max:
    case Prim::MinOrNan:
    case Prim::MaxOrNan: return in.a < loop ? in.b : kNone;
    default: return kNone;
  }
}

std::optional<Chain> match(const IndexedProgram& program, Id loop, const Instruction& conversion) {
  if (!conversion.varying || program.code[conversion.a].type != Type::F32 ||
      conversion.type == Type::Bool || size_of(conversion.type) > 2)
    return std::nullopt;
  Chain chain{conversion.a, {}, conversion.type};
  while (linked_operand(program.code[chain.source], loop) != kNone) {
    chain.links.push_back(program.code[chain.source]);
    chain.source = linked_operand(chain.links.back(), loop);
  }
  std::ranges::reverse(chain.links);
  return chain;
}

// Emitting.

// What the chain and the conversion make of `infinity`, as a scalar F32.
Value emit_bound(const Site& site, const Chain& chain, double infinity) {
  Value x = constant_like(site.emitter.constant(Type::F32, 0), infinity);
  for (const Instruction& link : chain.links)
    x = link.prim == Prim::Round ? compute(link.prim, x.type, x)
                                 : compute(link.prim, x.type, site.values[link.a], x);
  return cast(compute(Prim::Convert, chain.result, x), Type::F32);
}

// x86 turns a NaN into the least integer, whose low bits are the 0 that it must give.
Value to_integers(const Value& x, bool rounds) {
  Emitter& emitter = *x.emitter;
  if (emitter.target.is_avx512()) return avx512::to_integers(x, rounds);
  const char* name = !emitter.target.is_x86()
                         ? (rounds ? "llvm.aarch64.neon.fcvtns" : "llvm.aarch64.neon.fcvtzs")
                     : emitter.target.isa == Isa::X86V3
                         ? (rounds ? "llvm.x86.avx.cvt.ps2dq.256" : "llvm.x86.avx.cvtt.ps2dq.256")
                         : (rounds ? "llvm.x86.sse2.cvtps2dq" : "llvm.x86.sse2.cvttps2dq");
  return emitter.intrinsic(name, Type::I32, {x});
}

// Writes the bounds at once, and returns what writes the rest.
Computation prepare(const Site& site, const Chain& chain) {
  const Value lowest = emit_bound(site, chain, -INFINITY);
  const Value highest = emit_bound(site, chain, INFINITY);
  const bool rounds = std::ranges::count(chain.links, Prim::Round, &Instruction::prim) != 0;
  return [=] {
    const Value clamped = min(highest, max(lowest, site.values[chain.source]));
    return cast(to_integers(clamped, rounds), chain.result);
  };
}

}  // namespace

void apply_clamped_conversion(const Site& site, Replacements& found) {
  for (const Id id : site.program.held_by(site.loop, Prim::Convert))
    if (const std::optional<Chain> chain = match(site.program, site.loop, site.program.code[id]))
      found.everywhere[id] = prepare(site, *chain);
}

}  // namespace sinter::jit
