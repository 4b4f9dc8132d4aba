#include "jit/rules/clamps.hpp"

#include <cmath>
#include <ranges>
#include <utility>

#include "jit/llvm/operators.hpp"
#include "jit/passes/nest.hpp"
#include "jit/vector/avx512.hpp"
#include "jit/vector/primitives.hpp"

namespace sinter::jit {
namespace {

bool is_nan(const Instruction& in) {
  return in.prim == Prim::Constant &&
         std::isnan(std::bit_cast<float>(static_cast<uint32_t>(in.immediate)));
}

// What `in` passes on if it is a link of a chain. Each link passes a NaN on as well.
Id linked_operand(const Program& program, const Instruction& in, Id loop) {
  if (in.prim == Prim::Round) return in.a;
  if (in.prim == Prim::Min || in.prim == Prim::Max) return in.a < loop ? in.b : kNone;
  return in.prim == Prim::Select && in.a < loop && in.b < loop && is_nan(program.code[in.b])
             ? in.c
             : kNone;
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

}  // namespace

Clamps::Clamps(Emitter& emitter, const Program& program, Id loop,
               const std::vector<Value>& values) {
  for (const Id id : held_by(program, loop, Prim::Convert)) {
    const Instruction& conversion = program.code[id];
    if (!conversion.varying || program.code[conversion.a].type != Type::F32 ||
        conversion.type == Type::Bool || size_of(conversion.type) > 2)
      continue;
    Chain chain{conversion.a, false, {}, {}};
    std::vector<Instruction> links;
    for (Id next; (next = linked_operand(program, program.code[chain.source], loop)) != kNone;) {
      links.push_back(program.code[std::exchange(chain.source, next)]);
      chain.rounds |= links.back().prim == Prim::Round;
    }
    const auto bound = [&](double infinity) {
      Value x = constant_like(emitter.constant(Type::F32, 0), infinity);
      for (const Instruction& link : links | std::views::reverse)
        x = link.prim == Prim::Round    ? compute(link.prim, x.type, x)
            : link.prim == Prim::Select ? select(values[link.a], values[link.b], x)
                                        : compute(link.prim, x.type, values[link.a], x);
      return cast(compute(Prim::Convert, conversion.type, x), Type::F32);
    };
    chain.lowest = bound(-INFINITY);
    chain.highest = bound(INFINITY);
    chains_[id] = chain;
  }
}

Value Clamps::convert(Id conversion, Type type, const std::vector<Value>& values) const {
  const auto& [source, rounds, lowest, highest] = chains_.at(conversion);
  return cast(to_integers(min(highest, max(lowest, values[source])), rounds), type);
}

}  // namespace sinter::jit
