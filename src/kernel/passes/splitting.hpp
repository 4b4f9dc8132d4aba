// The rewrite behind both fission and interchange: the body of a VectorLoop is dealt out to several
// VectorLoops, its fragments.
//
// A value that goes from one fragment to another does so through an array (scalar expansion). Each
// such array is a new Scratch operand after the program's own, with one element for each iteration
// of the VectorLoop. So does a Variable, which each fragment that uses it loads once, and stores
// once if it assigns to it. What does not vary is computed between the fragments.
#pragma once

#include <vector>

#include "kernel/analysis/loops.hpp"

namespace sinter::kernel {

struct Split {
  /// Instructions that start a new fragment.
  std::vector<Id> before{};
  /// Loops that move outside the VectorLoop, and so come to hold fragments of their own. The holder
  /// of each is the VectorLoop or another of them.
  std::vector<Id> outside{};

  bool empty() const { return before.empty() && outside.empty(); }
};

bool can_split(const IndexedProgram& program, Id loop, const Split& split);

Program split_loop(const Program& program, Id loop, const Split& split);

}  // namespace sinter::kernel
