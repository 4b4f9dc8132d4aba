// How a VectorLoop maps onto registers.
#pragma once

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

/// Whether a Loop inside the VectorLoop assigns to a Variable.
bool holds_recurrence(const IndexedProgram& program, Id loop);

/// The chunk of the main loop. Its number of parts is a power of two.
Shape choose_chunk_shape(const IndexedProgram& program, Id loop, Target target);

}  // namespace sinter::jit
