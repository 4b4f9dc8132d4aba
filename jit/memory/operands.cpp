#include "jit/memory/operands.hpp"

#include <algorithm>
#include <cstddef>

#include "jit/llvm/control.hpp"
#include "jit/llvm/operators.hpp"
#include "kernel/analysis/strides.hpp"

namespace sinter::jit {

using kernel::Call;

Value call_field(Emitter& emitter, size_t field) {
  return emitter.load(Type::I64, {}, emitter.argument() + static_cast<double>(field));
}

Value call_entry(Emitter& emitter, size_t field, int64_t index) {
  return emitter.load(Type::I64, {}, call_field(emitter, field) + integer(emitter, 8 * index));
}

Operands::Operands(Emitter& emitter, const IndexedProgram& program,
                   const std::vector<int>& local_lengths)
    : emitter_(emitter), program_(program), local_lengths_(local_lengths) {
  for (int slot = 0; slot < std::ssize(program_.operands); ++slot) {
    const Operand& operand = program_.operands[slot];
    bases_.push_back(is_on_stack(slot) ? emitter.stack(local_lengths_[slot] * size_of(operand.type))
                                       : call_entry(emitter, offsetof(Call, bases), slot));
    std::vector<Value>& byte_strides = byte_strides_.emplace_back();
    for (int axis = 0; axis < program_.axis_count; ++axis)
      byte_strides.push_back(read_byte_stride(slot, axis));
  }
}

Value Operands::read_byte_stride(int slot, int axis) const {
  const auto& [role, type, strides] = program_.operands[slot];
  const int64_t index = int64_t{slot} * program_.axis_count + axis;
  const Value elements = strides[axis] == kernel::kAnyStride
                             ? call_entry(emitter_, offsetof(Call, strides), index)
                             : integer(emitter_, strides[axis]);
  return elements * (role == Operand::Role::Position ? 1 : size_of(type));
}

void Operands::for_each_row(const Value& rows, const std::function<void(const Value&)>& body) {
  std::map<int, Variable> positions;
  for (int slot = 0; slot < std::ssize(bases_); ++slot)
    if (program_.operands[slot].strides[0] != 0) positions[slot] = emitter_.variable(bases_[slot]);
  const auto trip = [&](const Value& row) {
    loops_.push_back({0, kernel::kNoAxis, row, {}});
    for (const auto& [slot, position] : positions)
      loops_.back().advanced[{slot, bases_[slot].parts[0]}] = emitter_.read(position);
    body(row);
    leave_loop();
  };
  const auto advance = [&] {
    for (const auto& [slot, position] : positions)
      emitter_.write(position, emitter_.read(position) + read_byte_stride(slot, 0));
  };
  count_up(integer(emitter_, 0), rows, integer(emitter_, 1), trip, advance);
}

void Operands::enter_loop(Id loop, const Value& index) {
  loops_.push_back({program_.code[loop].slot, lane_axis_in(program_, loop), index, {}});
}

kernel::Stride Operands::lane_stride(int slot) const {
  const int axis = lane_axis();
  return axis == kernel::kNoAxis ? 0 : program_.operands[slot].strides[axis];
}

// Each outer loop's term is added at the top of that loop. The innermost one is added here, where
// it can become part of an addressing mode.
Value Operands::first_lane(int slot) {
  Value position = bases_[slot];
  for (auto loop = loops_.begin(); loop != loops_.end(); ++loop) {
    if (loop->axis == kernel::kNoAxis || program_.operands[slot].strides[loop->axis] == 0 ||
        std::ranges::count(loop, loops_.end(), loop->axis, &OpenLoop::axis) > 1)
      continue;
    const auto advance = [&] { return position + loop->index * byte_stride(slot, loop->axis); };
    Value& advanced = loop->advanced[{slot, position.parts[0]}];
    if (!advanced && loop + 1 == loops_.end()) return advance();
    if (!advanced) emitter_.beside(loop->index, [&] { advanced = advance(); });
    position = advanced;
  }
  return position;
}

// All local arrays have one offset and move along the lanes alone. Written this way, they share one
// register for their index, and need none for their bases.
Value Operands::local_element(int slot, const Value& offset) const {
  return bases_[slot] + (loops_.back().index + offset) * byte_stride(slot, lane_axis());
}

Place Operands::place(int slot, int64_t elements, const Value& offset) {
  const Type type = program_.operands[slot].type;
  const kernel::Stride stride = lane_stride(slot);
  Value address = offset && is_on_stack(slot) ? local_element(slot, offset) : first_lane(slot);
  if (offset && !is_on_stack(slot)) address = address + offset * size_of(type);
  if (elements) address = address + integer(emitter_, elements * size_of(type));
  return {type, address, stride, stride ? byte_stride(slot, lane_axis()) : integer(emitter_, 0)};
}

Value Operands::position(int slot) {
  if (lane_stride(slot) == 0) return first_lane(slot);
  const Value lanes = lane_numbers(emitter_, Type::I64, emitter_.chunk.shape);
  return lanes * byte_stride(slot, lane_axis()) + first_lane(slot);
}

}  // namespace sinter::jit
