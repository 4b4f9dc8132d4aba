// A program as steps, and the steps that are the same for every instruction set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "interpreter/loops.hpp"
#include "interpreter/step.hpp"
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

/// Memory that a VectorLoop passes through from low addresses to high.
struct Stream {
  Cell cursor;
  uint32_t lane_bytes;
};

/// A Loop or a VectorLoop. The steps that enter and repeat it have its number in `detail`.
struct Nest {
  Cell counter, begin, end, increment;
  Cell shadowed;  ///< the counter of an enclosing loop on the same axis, or else a zero
  std::vector<Cursor> cursors{};
  uint32_t body = 0;

  // A VectorLoop has two bodies. The first uses memory in place, and takes blocks whose count is a
  // multiple of `granule`; the second copies all to and from registers, and takes any. Blocks
  // start at multiples of `granule`, which keeps lane k on accumulator k % kAccumulators.
  uint32_t ragged_body = 0, exit = 0;
  int64_t block = 0, granule = 0;
  std::vector<Stream> streams{};
};

/// The frame starts with the call's bases, scalars, extents and strides, in this order.
struct Arguments {
  Cell scalars, extents, strides, end;
};

struct Code {
  std::vector<Step> steps;
  std::vector<Nest> nests;
  Arguments arguments{};
  /// The first contents of the cells after the arguments.
  std::vector<uint64_t> image;
  /// The cells whose first contents are offsets into `register_bytes` of memory.
  std::vector<Cell> registers;
  size_t register_bytes = 0;
};

Code lower(const kernel::Program& program, const Loops& loops);

const Step* enter_loop(const Step* step, Frame& frame);
const Step* repeat_loop(const Step* step, Frame& frame);
const Step* enter_vector_loop(const Step* step, Frame& frame);
const Step* repeat_vector_loop(const Step* step, Frame& frame);
const Step* finish(const Step* step, Frame& frame);
/// `out = in[0] + in[1] * detail`
const Step* displace(const Step* step, Frame& frame);
/// Raises fault `detail` with the culprit `in[1]` if `in[0]` holds, or does in any lane.
const Step* check_one(const Step* step, Frame& frame);
const Step* check_lanes(const Step* step, Frame& frame);

}  // namespace sinter::interpreter
