// The accesses with which a VectorLoop goes through memory.
#pragma once

#include <vector>

#include "jit/memory/operands.hpp"

namespace sinter::jit {

/// One group of channels, whose lanes follow each other upward.
struct Stream {
  int slot;
  Id offset;
  int64_t channel;
  int lane_bytes;

  /// Of the current chunk. `values` has one for each instruction.
  Value address(Operands& operands, const std::vector<Value>& values) const;
  bool operator==(const Stream&) const = default;
};

Stream stream_of(const IndexedProgram& program, const Instruction& access, Id loop);

/// The Loads of inputs or the Stores to outputs that `loop` holds directly, at addresses that are
/// known before it.
std::vector<Stream> find_streams(const IndexedProgram& program, Id loop, Prim prim);

/// The call's hints, as far as they are among `wanted`.
Value call_hints(Emitter& emitter, uint64_t wanted);

}  // namespace sinter::jit
