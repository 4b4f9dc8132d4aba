// The templates of src/math, instantiated to write IR.
#pragma once

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

Value call_function(kernel::Function function, const Value& a, const Value& b);

Value emulate_fma(const Value& a, const Value& b, const Value& c);
Value emulate_from_half(const Value& bits);
Value emulate_to_half(const Value& x);

}  // namespace sinter::jit
