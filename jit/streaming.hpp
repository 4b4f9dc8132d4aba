// How a VectorLoop treats the cache: aligned stores, stores that bypass it, and prefetching.
#pragma once

#include <vector>

#include "operands.hpp"

namespace sinter::jit {

class Streaming {
 public:
  /// `values` holds those of the instructions before `loop`.
  Streaming(Emitter& emitter, const Program& program, Id loop, Shape shape, Operands& operands,
            const std::vector<Value>& values);

  /// Before a loop from `begin` over `count` lanes, which are enough for its main part: decides on
  /// the hints, and returns how many lanes to do first so that the stores are aligned.
  Value prepare(const Value& begin, const Value& count);

  /// Whether the Store `in` may bypass the cache, and whether any may.
  bool can_bypass(const Instruction& in) const;
  bool can_bypass() const { return !bypassing_.empty(); }
  /// A scalar Bool: whether they do in this run of the main loop.
  Value bypasses() const { return emitter_.read(bypasses_); }

  /// In the main loop, asks for the inputs of a later chunk.
  void prefetch();

 private:
  /// Accesses that pass through memory together, leaving no gaps.
  struct Stream {
    int slot;
    Id offset;
    int64_t channel;
    int lane_bytes;
  };

  std::vector<Stream> find_streams(Prim prim) const;
  bool is_worth_bypassing(const Stream& stream) const;
  Value address_of(const Stream& stream);
  Value lanes_to_alignment(const Value& count);
  Value prefetch_distance(const Stream& stream);

  Emitter& emitter_;
  const Program& program_;
  Id loop_;
  Shape shape_;
  Operands& operands_;
  const std::vector<Value>& values_;
  std::vector<Stream> loads_, stores_, bypassing_;
  std::vector<Value> distances_;  // for each of `loads_`
  Variable is_on_, bypasses_;
};

}  // namespace sinter::jit
