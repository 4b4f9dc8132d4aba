// Short rows would spend their time in dispatch. So the iterations of a Loop can be *folded* into a
// block: it then holds several rows of lanes, one after the other, and each command serves them
// all.
//
// A folded Loop is an innermost one in a VectorLoop, whose lanes each row has. Or it is outside
// any, and holds no loops but innermost VectorLoops. A row then has their lanes within those, and
// one lane between them.
#pragma once

#include <vector>

#include "kernel/analysis/loops.hpp"

namespace sinter::interpreter {

/// A program in which folded Loops are marked, and what changes from row to row varies.
struct FoldedProgram {
  kernel::Program program;
  /// For each instruction, whether it also varies within a row.
  std::vector<uint8_t> varies_in_a_row;
};

/// The Loops of a program that can be folded.
class Folding {
 public:
  explicit Folding(const kernel::Program& program);

  /// Whether that pays at these extents.
  bool suits(const int64_t* extents) const;
  /// For the program that it was made from.
  FoldedProgram apply(const kernel::Program& program) const;

 private:
  struct Fold {
    kernel::Id loop, end;
    int row_axis, lane_axis;  // the second may be kNoAxis
    int64_t most_lanes;
  };

  std::vector<Fold> folds_;
};

/// Whether a FoldedProgram's instruction is a folded Loop.
inline bool is_folded(const kernel::Instruction& in) {
  return in.prim == kernel::Prim::Loop && in.immediate != 0;
}

/// In a folded Loop, what goes from row to row is an Accumulate, or the sum or product that a
/// Variable takes in. For such an instruction this is the one that holds its state, and else kNone.
kernel::Id state_of(const kernel::IndexedProgram& program, kernel::Id id);

}  // namespace sinter::interpreter
