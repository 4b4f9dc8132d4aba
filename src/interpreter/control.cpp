#include <algorithm>
#include <cstring>

#include "interpreter/code.hpp"

namespace sinter::interpreter {
namespace {

// Up to here, copying a ragged block's lanes costs less than a second pass over the steps.
constexpr int64_t kLongestRaggedBlock = 128;
constexpr int64_t kStreamingBlock = 256, kPrefetchDistance = 512, kLineBytes = 64;

int64_t signed_cell(const Frame& frame, Cell cell) {
  return static_cast<int64_t>(frame.cells[cell]);
}

const Nest& nest_of(const Step* step, const Frame& frame) {
  return frame.code->nests[step->detail];
}

const Step* step_at(uint32_t number, const Frame& frame) { return &frame.code->steps[number]; }

void move_to(int64_t counter, const Nest& nest, Frame& frame) {
  uint64_t* cells = frame.cells;
  cells[nest.counter] = counter;
  const uint64_t index = counter - cells[nest.shadowed];
  for (const Cursor& cursor : nest.cursors)
    cells[cursor.out] =
        cells[cursor.outer] + (index * cells[cursor.stride] + cursor.channel) * cursor.size;
}

// Short blocks spread the requests out, so that memory stays busy while the steps compute.
void prefetch(const Nest& nest, Frame& frame) {
  frame.count = std::min(frame.count, kStreamingBlock);
  for (const auto [cursor, lane_bytes] : nest.streams) {
    const uint64_t first = frame.cells[cursor] + kPrefetchDistance * lane_bytes;
    for (int64_t offset = 0; offset < frame.count * lane_bytes; offset += kLineBytes)
      __builtin_prefetch(reinterpret_cast<const void*>(first + offset));
  }
}

const Step* start_block(int64_t first, const Nest& nest, Frame& frame) {
  move_to(first, nest, frame);
  const int64_t left = signed_cell(frame, nest.end) - first;
  frame.count = std::min(left, nest.block);
  if (frame.hints & kernel::kStreaming && !nest.streams.empty()) prefetch(nest, frame);
  if ((frame.count & (nest.granule - 1)) == 0) return step_at(nest.body, frame);
  if (frame.count <= kLongestRaggedBlock) return step_at(nest.ragged_body, frame);
  frame.count -= frame.count & (nest.granule - 1);
  return step_at(nest.body, frame);
}

void raise_fault(uint32_t bit, uint64_t culprit, Frame& frame) {
  frame.faults |= uint64_t{1} << bit;
  frame.fault_values[bit] = static_cast<int64_t>(culprit);
}

}  // namespace

const Step* enter_loop(const Step* step, Frame& frame) {
  const Nest& nest = nest_of(step, frame);
  move_to(signed_cell(frame, nest.begin), nest, frame);
  return step + 1;
}

const Step* repeat_loop(const Step* step, Frame& frame) {
  const Nest& nest = nest_of(step, frame);
  const int64_t next = signed_cell(frame, nest.counter) + signed_cell(frame, nest.increment);
  if (next >= signed_cell(frame, nest.end)) return step + 1;
  move_to(next, nest, frame);
  return step_at(nest.body, frame);
}

const Step* enter_vector_loop(const Step* step, Frame& frame) {
  const Nest& nest = nest_of(step, frame);
  const int64_t first = signed_cell(frame, nest.begin);
  if (first >= signed_cell(frame, nest.end)) return step_at(nest.exit, frame);
  return start_block(first, nest, frame);
}

const Step* repeat_vector_loop(const Step* step, Frame& frame) {
  const Nest& nest = nest_of(step, frame);
  const int64_t next = signed_cell(frame, nest.counter) + frame.count;
  if (next >= signed_cell(frame, nest.end)) return step_at(nest.exit, frame);
  return start_block(next, nest, frame);
}

const Step* finish(const Step*, Frame&) { return nullptr; }

const Step* displace(const Step* step, Frame& frame) {
  frame.cells[step->out] = frame.cells[step->in[0]] + frame.cells[step->in[1]] * step->detail;
  return step + 1;
}

const Step* check_one(const Step* step, Frame& frame) {
  if (frame.cells[step->in[0]] & 1) raise_fault(step->detail, frame.cells[step->in[1]], frame);
  return step + 1;
}

const Step* check_lanes(const Step* step, Frame& frame) {
  const auto* conditions = reinterpret_cast<const uint8_t*>(frame.cells[step->in[0]]);
  const auto* culprits = reinterpret_cast<const uint64_t*>(frame.cells[step->in[1]]);
  if (const void* found = std::memchr(conditions, 1, frame.count))
    raise_fault(step->detail, culprits[static_cast<const uint8_t*>(found) - conditions], frame);
  return step + 1;
}

}  // namespace sinter::interpreter
