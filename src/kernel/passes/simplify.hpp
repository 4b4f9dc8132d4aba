// Algebraic simplification that keeps every bit.
#pragma once

#include "kernel/program.hpp"

namespace sinter::kernel {

/// Drops each addition of 0 to an absolute value or a square. A short sum starts from +0, which
/// changes only a -0, and those two are never one.
Program simplify(const Program& program);

}  // namespace sinter::kernel
