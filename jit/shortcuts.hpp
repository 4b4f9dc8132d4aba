// Instructions that have a cheaper form, given where their operands come from.
#pragma once

#include <vector>

#include "operands.hpp"

namespace sinter::jit {

/// The value of `in`, or "not given" if there is no shortcut to it. `values` has one for each
/// earlier instruction.
Value take_shortcut(const Program& program, const Instruction& in, Operands& operands,
                    const std::vector<Value>& values);

}  // namespace sinter::jit
