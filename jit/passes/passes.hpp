// Cutting a VectorLoop into several passes over a block of its lanes.
//
// That serves two ends. A long chain of math functions becomes short loops, each of which has the
// registers to itself. And a Loop down the rows of a matrix moves out of the VectorLoop, so that
// memory is read along rows. Values travel between passes in arrays on the stack.
#pragma once

#include <vector>

#include "jit/llvm/target.hpp"

namespace sinter::jit {

/// Where to cut one VectorLoop.
struct Cuts {
  std::vector<Id> before;  ///< instructions that start a new pass
  std::vector<Id> lifted;  ///< Loops that go around passes of their own
  int block = 0;           ///< in lanes; 0 leaves the loop as it is
};

Cuts choose_cuts(const Program& program, Id loop);

struct StagedProgram {
  Program program;
  /// For each operand its length if it is one of the arrays on the stack, and else 0.
  std::vector<int> stack_lanes;
};

/// A program with the same results.
StagedProgram cut_into_passes(const Program& program);

}  // namespace sinter::jit
