#include "shortcuts.hpp"

#include "control.hpp"
#include "operators.hpp"

namespace sinter::jit {
namespace {

bool is_zero(const Instruction& in) { return in.prim == Prim::Constant && in.immediate == 0; }

bool is_never_negative(const Instruction& in) {
  return in.prim == Prim::Abs || (in.prim == Prim::Mul && in.a == in.b);
}

// A short sum starts from +0, which changes only a -0.
Value add_zero(const Program& program, const Instruction& in, const std::vector<Value>& values) {
  const Instruction &a = program.code[in.a], &b = program.code[in.b];
  if (is_zero(a) && is_never_negative(b)) return values[in.b];
  return is_zero(b) && is_never_negative(a) ? values[in.a] : Value{};
}

// The bounds checks of cat and pad. Positions nearly always fit 32 bits, which take half the
// registers and give a mask as wide as the data.
Value compare_position(const Program& program, const Instruction& in, Operands& operands,
                       const std::vector<Value>& values) {
  const Instruction& compared = program.code[in.a];
  const Id source = compared.prim == Prim::Bitcast ? compared.a : in.a;
  const Instruction& position = program.code[source];
  const Value& bound = values[in.b];
  Emitter& emitter = *bound.emitter;
  if (position.prim != Prim::Position || !position.varying || bound.varying() ||
      is_float(bound.type) || !emitter.chunk.retry || operands.lane_stride(position.slot) != 1 ||
      emitter.chunk.shape.lanes != emitter.target.lanes_of(Type::I32))
    return {};
  const Value first = operands.first_lane(position.slot);
  const Type type = is_signed(bound.type) ? Type::I32 : Type::U32;
  const auto narrow = [&] {
    const Value lanes = lane_numbers(emitter, type, emitter.chunk.shape) + cast(first, type);
    return emitter.apply(in.prim, Type::Bool, lanes, cast(bound, type));
  };
  const auto wide = [&] { return emitter.apply(in.prim, Type::Bool, values[in.a], bound); };
  return rarely((bits_of(first + 0x1p30) | bits_of(bound + 0x1p30)) >= 0x1p31, narrow, wide);
}

}  // namespace

Value take_shortcut(const Program& program, const Instruction& in, Operands& operands,
                    const std::vector<Value>& values) {
  if (in.prim == Prim::Add) return add_zero(program, in, values);
  if (in.prim == Prim::Lt) return compare_position(program, in, operands, values);
  return {};
}

}  // namespace sinter::jit
