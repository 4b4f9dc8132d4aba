// Finding one's way in a program's loop nest.
#pragma once

#include <vector>

#include "jit/llvm/target.hpp"

namespace sinter::jit {

inline bool is_loop(const Instruction& in) {
  return in.prim == Prim::Loop || in.prim == Prim::VectorLoop;
}

inline bool is_access(const Instruction& in) {
  return in.prim == Prim::Load || in.prim == Prim::Store;
}

inline bool uses_divider(const Instruction& in) {
  return is_float(in.type) && (in.prim == Prim::Div || in.prim == Prim::Sqrt);
}

/// Whether `in` consumes the value `id`.
inline bool uses(const Instruction& in, Id id) {
  return in.prim != Prim::End && (in.a == id || in.b == id || in.c == id);
}

/// The place of a loop's End.
Id end_of(const Program& program, Id loop);
/// What `loop` holds directly. Its inner loops are there, but not their contents or Ends.
std::vector<Id> held_by(const Program& program, Id loop);
/// Those of them that are a `prim`.
std::vector<Id> held_by(const Program& program, Id loop, Prim prim);

/// The stride of the operand that `access` names, along the axis of `loop`.
kernel::Stride stride_along(const Program& program, const Instruction& access, Id loop);

/// How many channels are interleaved in an operand with this stride from lane to lane.
inline int channel_count(kernel::Stride stride) {
  return stride > 1 && stride != kernel::kAnyStride ? stride : 1;
}

/// Whether such an operand's lanes follow each other upward in memory.
inline bool is_dense(kernel::Stride stride) { return stride == channel_count(stride); }

/// The offset at which the group of channels starts that `access` belongs to.
inline int64_t first_channel(const Instruction& access, kernel::Stride stride) {
  const auto channel = static_cast<int64_t>(access.immediate);
  const int count = channel_count(stride);
  return channel - (channel % count + count) % count;
}

}  // namespace sinter::jit
