// Loop fission: a long chain of math functions becomes several short loops, each of which has the
// registers to itself.
#pragma once

#include "kernel/passes/splitting.hpp"

namespace sinter::kernel {

/// Where the VectorLoop is worth splitting, if anywhere. It must hold no Loop to be.
Split choose_fission(const IndexedProgram& program, Id loop);

}  // namespace sinter::kernel
