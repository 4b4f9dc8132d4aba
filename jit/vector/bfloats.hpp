// Moving BFloat16s into the upper halves of Float32s, and back.
#pragma once

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

Value unpack_bfloat16(const Value& halves);
Value pack_bfloat16(const Value& floats);

}  // namespace sinter::jit
