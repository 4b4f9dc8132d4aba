// How a VectorLoop's stores treat the cache: they are aligned, and may bypass it.
#pragma once

#include <vector>

#include "jit/memory/streams.hpp"

namespace sinter::jit {

class StorePolicy {
 public:
  /// `values` holds those of the instructions before `loop`.
  StorePolicy(Emitter& emitter, const IndexedProgram& program, Id loop, Shape shape,
              Operands& operands, const std::vector<Value>& values);

  /// Before a loop from `begin` over `count` lanes, which are enough for its main part: decides on
  /// bypassing, and returns how many lanes to do first so that the stores are aligned.
  Value prepare(const Value& begin, const Value& count);

  /// Whether the Store `in` may bypass the cache, and whether any may.
  bool can_bypass(const Instruction& in) const;
  bool can_bypass() const { return !bypassing_.empty(); }
  /// A scalar Bool: whether they do in this run of the main loop.
  Value bypasses() const { return emitter_.read(bypasses_); }

  /// In the main loop, asks for the lines that a later chunk will store to through the cache.
  void prefetch();

 private:
  bool is_worth_bypassing(const Stream& stream) const;
  Value lanes_to_alignment(const Value& count);

  Emitter& emitter_;
  const IndexedProgram& program_;
  Id loop_;
  Shape shape_;
  Operands& operands_;
  const std::vector<Value>& values_;
  std::vector<Stream> stores_, bypassing_;
  Variable bypasses_;
};

}  // namespace sinter::jit
