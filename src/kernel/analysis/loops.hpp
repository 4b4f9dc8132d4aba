// The loop structure of a program.
#pragma once

#include <span>
#include <vector>

#include "kernel/analysis/instructions.hpp"

namespace sinter::kernel {

/// A view of a valid program that knows which loop holds what. The program must outlive it.
class IndexedProgram {
 public:
  explicit IndexedProgram(const Program& program);
  explicit IndexedProgram(Program&&) = delete;

  Id size() const { return static_cast<Id>(code.size()); }

  /// The loop that holds the instruction directly, or kNone. A loop and its End have one holder.
  Id holder_of(Id id) const { return links_[id].holder; }
  /// The place of a loop's End. Any other instruction ends where it stands.
  Id end_of(Id id) const { return links_[id].end; }

  /// What `loop` holds directly. Its inner loops are there, but not their contents or Ends.
  std::vector<Id> held_by(Id loop) const;
  /// Those of them that are a `prim`.
  std::vector<Id> held_by(Id loop, Prim prim) const;

  const std::span<const Instruction> code;
  const std::span<const Operand> operands;
  const int axis_count;

 private:
  struct Links {
    Id holder, end;
  };

  std::vector<Links> links_;
};

}  // namespace sinter::kernel
