// A Select on the condition of an earlier Fault, as where a bad index is replaced by 0.
//
// The main loop leaves a chunk in which any lane faults, so it knows which way the Select goes.
#include "jit/rules/rules.hpp"

namespace sinter::jit {
namespace {

// Matching.

// The Bool that `in` negates, or kNone.
Id negated_by(const IndexedProgram& program, const Instruction& in) {
  if (in.prim != Prim::Xor) return kNone;
  const Instruction& other = program.code[in.b];
  return other.prim == Prim::Constant && (other.immediate & 1) != 0 ? in.a : kNone;
}

// Each such Select, with the operand that it chooses.
std::map<Id, Id> match(const IndexedProgram& program, Id loop) {
  std::map<Id, bool> settled;
  std::map<Id, Id> choices;
  for (const Id id : program.held_by(loop)) {
    const Instruction& in = program.code[id];
    if (in.prim == Prim::Fault) {
      settled[in.a] = false;
      settled[negated_by(program, program.code[in.a])] = true;
    } else if (in.prim == Prim::Select && in.varying && settled.contains(in.a)) {
      choices[id] = settled[in.a] ? in.b : in.c;
    }
  }
  return choices;
}

// Emitting.

// If the chunk can still be retried, it could be at the Fault too.
Value emit(const Site& site, Id chosen) {
  Emitter& emitter = site.emitter;
  return emitter.chunk.retry ? emitter.broadcast(site.values[chosen], emitter.chunk.shape)
                             : Value{};
}

}  // namespace

void apply_settled_choices(const Site& site, Replacements& found) {
  for (const auto& [id, chosen] : match(site.program, site.loop))
    found.in_main_loop.try_emplace(id, [site, chosen] { return emit(site, chosen); });
}

}  // namespace sinter::jit
