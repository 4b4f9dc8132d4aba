// Prim::Scatter for the lanes of the current chunk.
#pragma once

#include "jit/memory/accesses.hpp"

namespace sinter::jit {

/// Combines `value` into the elements that the instruction names. Outside a VectorLoop there is
/// one.
void scatter(Accesses& accesses, const Instruction& in, const Value& value);

}  // namespace sinter::jit
