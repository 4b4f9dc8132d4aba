#include <algorithm>
#include <cstring>

#include "interpreter/code.hpp"
#include "support/integers.hpp"
#include "support/tuning.hpp"

namespace sinter::interpreter {
namespace {

constexpr int64_t kLineBytes = 64;

int64_t signed_cell(const Frame& frame, Cell cell) {
  return static_cast<int64_t>(frame.cells[cell]);
}

const LoopControl& control_of(const Command* command, const Frame& frame) {
  return frame.code->controls[command->detail];
}

const Command* command_at(uint32_t number, const Frame& frame) {
  return &frame.code->commands[number];
}

void move_to(int64_t counter, const LoopControl& control, Frame& frame) {
  uint64_t* cells = frame.cells;
  cells[control.counter] = counter;
  const uint64_t index = counter - cells[control.shadowed];
  for (const Cursor& cursor : control.cursors)
    cells[cursor.out] =
        cells[cursor.outer] + (index * cells[cursor.stride] + cursor.channel) * cursor.size;
}

void prefetch(const LoopControl& control, Frame& frame) {
  frame.count = std::min(frame.count, tuning::kStreamingBlockLanes);
  for (const auto [cursor, lane_bytes] : control.streams) {
    const uint64_t first = frame.cells[cursor] + tuning::kInterpreterPrefetchLanes * lane_bytes;
    for (int64_t offset = 0; offset < frame.count * lane_bytes; offset += kLineBytes)
      __builtin_prefetch(reinterpret_cast<const void*>(first + offset));
  }
}

const Command* start_block(int64_t first, const LoopControl& control, Frame& frame) {
  move_to(first, control, frame);
  const int64_t left = signed_cell(frame, control.end) - first;
  frame.count = std::min(left, control.block);
  if (frame.hints & kernel::kPrefetch && !control.streams.empty()) prefetch(control, frame);
  if ((frame.count & (control.granule - 1)) == 0) return command_at(control.body, frame);
  if (frame.count <= tuning::kMaxRaggedBlockLanes) return command_at(control.ragged_body, frame);
  frame.count -= frame.count & (control.granule - 1);
  return command_at(control.body, frame);
}

// No later block has more rows than the first.
void start_rows(int64_t first, int64_t most, const LoopControl& control, Frame& frame) {
  move_to(first, control, frame);
  const int64_t left = signed_cell(frame, control.end) - first;
  frame.rows =
      std::clamp<int64_t>(frame.row_step == 1 ? left : ceil_div(left, frame.row_step), 1, most);
  frame.count = frame.rows * frame.lanes;
}

void raise_fault(uint32_t bit, uint64_t culprit, Frame& frame) {
  frame.faults |= uint64_t{1} << bit;
  frame.fault_values[bit] = static_cast<int64_t>(culprit);
}

}  // namespace

const Command* enter_loop(const Command* command, Frame& frame) {
  const LoopControl& control = control_of(command, frame);
  move_to(signed_cell(frame, control.begin), control, frame);
  return command + 1;
}

const Command* repeat_loop(const Command* command, Frame& frame) {
  const LoopControl& control = control_of(command, frame);
  const int64_t next = signed_cell(frame, control.counter) + signed_cell(frame, control.increment);
  if (next >= signed_cell(frame, control.end)) return command + 1;
  move_to(next, control, frame);
  return command_at(control.body, frame);
}

const Command* enter_vector_loop(const Command* command, Frame& frame) {
  const LoopControl& control = control_of(command, frame);
  const int64_t first = signed_cell(frame, control.begin);
  if (first >= signed_cell(frame, control.end)) return command_at(control.exit, frame);
  return start_block(first, control, frame);
}

const Command* repeat_vector_loop(const Command* command, Frame& frame) {
  const LoopControl& control = control_of(command, frame);
  const int64_t next = signed_cell(frame, control.counter) + frame.count;
  if (next >= signed_cell(frame, control.end)) return command_at(control.exit, frame);
  return start_block(next, control, frame);
}

const Command* enter_folded_loop(const Command* command, Frame& frame) {
  const LoopControl& control = control_of(command, frame);
  frame.lanes = command->in[0] ? frame.count : 1;
  frame.row_step = signed_cell(frame, control.increment);
  const int64_t widest = command->in[0] ? frame.count : signed_cell(frame, command->in[1]);
  start_rows(signed_cell(frame, control.begin), control.block / widest, control, frame);
  return command + 1;
}

const Command* repeat_folded_loop(const Command* command, Frame& frame) {
  const LoopControl& control = control_of(command, frame);
  const int64_t next = signed_cell(frame, control.counter) + frame.rows * frame.row_step;
  if (next < signed_cell(frame, control.end)) {
    start_rows(next, frame.rows, control, frame);
    return command_at(control.body, frame);
  }
  frame.rows = 1;
  frame.count = frame.lanes;
  return command + 1;
}

const Command* enter_folded_lanes(const Command* command, Frame& frame) {
  const LoopControl& control = control_of(command, frame);
  move_to(0, control, frame);
  frame.lanes = signed_cell(frame, control.end);
  frame.count = frame.rows * frame.lanes;
  return command + 1;
}

const Command* leave_folded_lanes(const Command* command, Frame& frame) {
  frame.lanes = 1;
  frame.count = frame.rows;
  return command + 1;
}

const Command* finish(const Command*, Frame&) { return nullptr; }

const Command* displace(const Command* command, Frame& frame) {
  frame.cells[command->out] =
      frame.cells[command->in[0]] + frame.cells[command->in[1]] * command->detail;
  return command + 1;
}

const Command* check_one(const Command* command, Frame& frame) {
  if (frame.cells[command->in[0]] & 1)
    raise_fault(command->detail, frame.cells[command->in[1]], frame);
  return command + 1;
}

const Command* check_lanes(const Command* command, Frame& frame) {
  const auto* conditions = reinterpret_cast<const uint8_t*>(frame.cells[command->in[0]]);
  const auto* culprits = reinterpret_cast<const uint64_t*>(frame.cells[command->in[1]]);
  if (const void* found = std::memchr(conditions, 1, frame.count))
    raise_fault(command->detail, culprits[static_cast<const uint8_t*>(found) - conditions], frame);
  return command + 1;
}

}  // namespace sinter::interpreter
