// What the passes share: writing a new program while going through an old one.
#pragma once

#include <utility>
#include <vector>

#include "kernel/program.hpp"

namespace sinter::kernel {

/// Unlike a Builder, it puts each instruction exactly where it is told to.
class Rewriter {
 public:
  /// The new program starts with the operands of `source`, and no code.
  explicit Rewriter(const Program& source);

  /// These return the instruction's place in the new program, to which its operands refer too.
  Id append(const Instruction& in);
  /// An instruction that varies if `a` does.
  Id append(Prim prim, Type type, Id a, Id b = kNone);
  Id constant(Type type, uint64_t bits) { return append({.type = type, .immediate = bits}); }

  /// Appends the source's instruction `id`, with its operands where they are now.
  Id copy(Id id);
  void copy(Id first, Id end);

  /// Where the source's value `id` is now.
  Id placed(Id id) const { return placed_[id]; }
  /// From here on, `value` of the new program stands for the source's `id`.
  void replace(Id id, Id value) { placed_[id] = value; }

  /// Returns the slot.
  uint16_t add_operand(Operand operand);

  Program finish() && { return std::move(result_); }

 private:
  const Program& source_;
  Program result_;
  std::vector<Id> placed_;
};

}  // namespace sinter::kernel
