// The arithmetic primitives with their full meaning, on any target.
#pragma once

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

/// Any primitive from Add on, but Call.
Value compute(Prim prim, Type type, const Value& a, const Value& b = {}, const Value& c = {});

}  // namespace sinter::jit
