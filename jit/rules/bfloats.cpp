#include "jit/rules/bfloats.hpp"

#include <numeric>

#include "jit/llvm/operators.hpp"
#include "jit/passes/nest.hpp"

namespace sinter::jit {
namespace {

using kernel::Function;

constexpr int kHalves = 32;  // in a register of AVX-512

bool calls(const Instruction& in, Function function) {
  return in.prim == Prim::Call && static_cast<Function>(in.immediate) == function;
}

bool shifts_by_16(const Program& program, const Instruction& in, Prim shift) {
  return in.prim == shift && in.type == Type::U32 && program.code[in.b].prim == Prim::Constant &&
         program.code[in.b].immediate == 16;
}

// Whether any NaN that `in` gives is an operand's or the CPU's own. An Fma may be emulated.
bool hands_nans_on(const Instruction& in) {
  return (in.prim >= Prim::Add && in.prim <= Prim::Round && in.prim != Prim::Fma) ||
         in.prim == Prim::Select || calls(in, Function::exp) || calls(in, Function::tanh);
}

// Half i of each register becomes its half `source(i)`. The order comes from a table, since LLVM
// would replace a shuffle that it knows by a slower one.
Value permute_halves(const Value& halves, int (*source)(int)) {
  Emitter& emitter = *halves.emitter;
  std::array<uint16_t, kHalves> order{};
  for (int i = 0; i < kHalves; ++i) order[i] = source(i);
  const Value control =
      emitter.load(Type::U16, {kHalves, 1}, emitter.table(std::as_bytes(std::span(order))));
  return emitter.intrinsic("llvm.x86.avx512.permvar.hi.512", Type::U16,
                           {halves, join(std::vector(halves.shape.parts, control))});
}

Value widen(const Value& halves) {
  Emitter& emitter = *halves.emitter;
  const Value zeros = emitter.broadcast(constant_like(halves, 0), {halves.shape.lanes, 1});
  std::vector<Value> padded;
  for (int k = 0; k < halves.shape.parts; ++k) padded.insert(padded.end(), {halves.part(k), zeros});
  const auto source = [](int i) { return i % 2 ? i / 2 : kHalves - 1; };
  return emitter.reinterpret(permute_halves(emitter.regroup(join(padded), kHalves), source),
                             Type::U32);
}

Value narrow(const Value& words) {
  Emitter& emitter = *words.emitter;
  const Value packed = permute_halves(emitter.reinterpret(words, Type::U16),
                                      [](int i) { return 2 * i % kHalves + 1; });
  std::vector<int> lower(words.shape.lanes);
  std::iota(lower.begin(), lower.end(), 0);
  return emitter.shuffle(packed, lower);
}

}  // namespace

BFloats::BFloats(const Program& program, Id loop) : program_(program) {
  for (Id id = 0, end = end_of(program, loop); id < end; ++id) {
    const Instruction& in = program.code[id];
    if (in.type == Type::F32) follow_nans(id, loop);
    if (id < loop || !calls(in, Function::round_to_bfloat16) || !short_nans_.contains(in.a))
      continue;
    roundings_.insert(id);
    numbers_.insert(short_nans_[in.a].begin(), short_nans_[in.a].end());
  }
}

void BFloats::follow_nans(Id id, Id loop) {
  const Instruction& in = program_.code[id];
  const bool is_short =
      (in.prim == Prim::Constant && (in.immediate & 0xffff) == 0) ||
      calls(in, Function::round_to_bfloat16) ||
      (in.prim == Prim::Convert && !is_float(program_.code[in.a].type)) ||
      (in.prim == Prim::Bitcast && shifts_by_16(program_, program_.code[in.a], Prim::Shl));
  std::set<Id> scalars;
  if (!is_short && id < loop) {
    scalars.insert(id);
  } else if (!is_short) {
    if (!hands_nans_on(in)) return;
    for (const Id operand : {in.a, in.b, in.c}) {
      if (operand == kNone || program_.code[operand].type == Type::Bool) continue;
      if (!short_nans_.contains(operand)) return;
      scalars.insert(short_nans_[operand].begin(), short_nans_[operand].end());
    }
  }
  short_nans_[id] = scalars;
}

Value BFloats::round(const Value& x) {
  const Value bits = bits_of(x);
  const Value raised = x.emitter->target.is_avx512()
                           ? select((bits & 0x10000) != 0, bits + 0x8000, bits + 0x7fff)
                           : bits + 0x7fff + ((bits >> 16) & 1);
  return bitcast(raised & 0xffff0000, Type::F32);
}

Value BFloats::move(const Instruction& in, const std::vector<Value>& values) const {
  if (!in.varying || (in.prim != Prim::Shl && in.prim != Prim::Convert)) return {};
  const Instruction& inner = program_.code[in.a];
  if (!inner.varying || !values[in.a].emitter->target.is_avx512()) return {};
  if (shifts_by_16(program_, in, Prim::Shl) && inner.prim == Prim::Convert &&
      program_.code[inner.a].type == Type::U16)
    return widen(values[inner.a]);
  if (in.prim == Prim::Convert && in.type == Type::U16 && shifts_by_16(program_, inner, Prim::Shr))
    return narrow(values[inner.a]);
  return {};
}

}  // namespace sinter::jit
