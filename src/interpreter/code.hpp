// A program as commands, and the handlers that are the same for every instruction set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "interpreter/command.hpp"
#include "interpreter/folding.hpp"
#include "interpreter/loops.hpp"
#include "kernel/call.hpp"
#include "kernel/program.hpp"

namespace sinter::interpreter {

/// An address (or a Position's number) that a loop keeps up to date:
/// `out = outer + (index * stride + channel) * size`.
struct Cursor {
  Cell out, outer, stride;
  uint32_t size;
  uint64_t channel;
};

/// Memory that a VectorLoop goes through from low addresses to high.
struct Stream {
  Cell cursor;
  uint32_t lane_bytes;
};

/// A Loop or a VectorLoop. The commands that enter and repeat it have its number in `detail`.
struct LoopControl {
  Cell counter, begin, end, increment;
  Cell shadowed;  ///< the counter of an enclosing loop on the same axis, or else a zero
  std::vector<Cursor> cursors{};
  uint32_t body = 0;

  // A VectorLoop has two bodies. The first uses memory in place, and takes blocks whose count is a
  // multiple of `granule`; the second copies all to and from registers, and takes any. Blocks
  // start at multiples of `granule`, which keeps lane k on accumulator k % kAccumulators.
  uint32_t ragged_body = 0, exit = 0;
  int64_t block = 0;  ///< the most lanes, also for a folded Loop
  int64_t granule = 0;
  std::vector<Stream> streams{};
};

/// The frame starts with the call's bases, scalars, extents and strides, in this order.
struct Arguments {
  Cell scalars, extents, strides, end;
};

struct Code {
  std::vector<Command> commands;
  std::vector<LoopControl> controls;
  Arguments arguments{};
  /// The first contents of the cells after the arguments.
  std::vector<uint64_t> image;
  /// The cells whose first contents are offsets into `register_bytes` of memory.
  std::vector<Cell> registers;
  size_t register_bytes = 0;
};

Code lower(const kernel::Program& program, const Loops& loops);
Code lower(const FoldedProgram& folded, const Loops& loops);

const Command* enter_loop(const Command* command, Frame& frame);
const Command* repeat_loop(const Command* command, Frame& frame);
const Command* enter_vector_loop(const Command* command, Frame& frame);
const Command* repeat_vector_loop(const Command* command, Frame& frame);
/// The first has `in[0]` set if the Loop is in a VectorLoop. If not, the cell `in[1]` has the lanes
/// of those that it holds.
const Command* enter_folded_loop(const Command* command, Frame& frame);
const Command* repeat_folded_loop(const Command* command, Frame& frame);
/// For a VectorLoop in a folded Loop, which takes all of its lanes at once.
const Command* enter_folded_lanes(const Command* command, Frame& frame);
const Command* leave_folded_lanes(const Command* command, Frame& frame);
const Command* finish(const Command* command, Frame& frame);
/// `out = in[0] + in[1] * detail`
const Command* displace(const Command* command, Frame& frame);
/// Raises fault `detail` with the culprit `in[1]` if `in[0]` holds, or does in any lane.
const Command* check_one(const Command* command, Frame& frame);
const Command* check_lanes(const Command* command, Frame& frame);

}  // namespace sinter::interpreter
