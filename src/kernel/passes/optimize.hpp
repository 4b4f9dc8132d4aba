// The passes in their order.
#pragma once

#include <vector>

#include "kernel/program.hpp"

namespace sinter::kernel {

/// A program whose last operands may be local arrays: Scratch that a call knows nothing of, and
/// that the backend provides.
struct OptimizedProgram {
  Program program;
  /// For each operand, its number of elements if it is a local array, and else 0.
  std::vector<int> local_lengths;
};

/// Simplifies, and then strip-mines and splits each VectorLoop that gains by interchange or by
/// fission. The results keep their bits.
OptimizedProgram optimize(const Program& program);

}  // namespace sinter::kernel
