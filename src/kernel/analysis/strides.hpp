// How an access moves through memory from iteration to iteration, and from lane to lane.
#pragma once

#include "kernel/analysis/loops.hpp"

namespace sinter::kernel {

/// The stride of the operand that `access` names, along the axis of `loop`.
Stride stride_along(const IndexedProgram& program, const Instruction& access, Id loop);

/// The VectorLoop that is `loop` or stands around it, or kNone.
Id vector_loop_at(const IndexedProgram& program, Id loop);

/// The axis along which the lanes lie in the body of `loop`. It is kNoAxis outside any VectorLoop,
/// and where a Loop inside one has taken its axis over, for all lanes alike.
int lane_axis_in(const IndexedProgram& program, Id loop);

/// The stride from lane to lane of an instruction that names an operand; 0 where there are no
/// lanes.
Stride lane_stride_of(const IndexedProgram& program, Id access);

/// How many channels are interleaved in an operand with this stride from lane to lane.
inline int channel_count(Stride stride) { return stride > 1 && stride != kAnyStride ? stride : 1; }

/// Whether such an operand's lanes follow each other upward in memory.
inline bool is_dense(Stride stride) { return stride == channel_count(stride); }

/// The offset at which the group of channels starts that `access` belongs to.
inline int64_t first_channel(const Instruction& access, Stride stride) {
  const auto channel = static_cast<int64_t>(access.immediate);
  const int count = channel_count(stride);
  return channel - (channel % count + count) % count;
}

}  // namespace sinter::kernel
