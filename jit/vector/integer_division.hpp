// Integer division by way of floats.
#pragma once

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

/// Prim::Div on integers, for which no target has vector instructions.
Value divide_integers(const Value& a, const Value& b);
/// Prim::FloorDiv.
Value divide_and_floor(const Value& a, const Value& b);

}  // namespace sinter::jit
