// Loop interchange: a Loop down the rows of a matrix moves outside the VectorLoop that holds it, so
// that memory is read along rows. Its accumulators become arrays, and keep their order.
#pragma once

#include "kernel/passes/splitting.hpp"

namespace sinter::kernel {

/// The Loops that are worth moving outside the VectorLoop, if any.
Split choose_interchange(const IndexedProgram& program, Id loop);

}  // namespace sinter::kernel
