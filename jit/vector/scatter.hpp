// Prim::Scatter for the lanes of the current chunk.
#pragma once

#include "jit/memory/memory.hpp"

namespace sinter::jit {

/// Combines `value` into the elements at `place`, each `offsets` further on if those are given.
/// Outside a VectorLoop that is one element.
void scatter(const Place& place, const Value& offsets, Combine how, const Value& value);

}  // namespace sinter::jit
