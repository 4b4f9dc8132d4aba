// Who uses each value, and how long it lives.
#pragma once

#include <vector>

#include "kernel/analysis/loops.hpp"

namespace sinter::kernel {

/// For each value, the number of instructions that use it.
std::vector<int> count_users(const IndexedProgram& program);

/// The last place at which `value` is needed for the sake of `user`. That is `user` itself, unless
/// it stands in a loop that opens after the value is made: such a loop needs it in every iteration.
Id needed_until(const IndexedProgram& program, Id value, Id user);

/// For each value, the last place at which it is needed; its own if it has no user.
std::vector<Id> find_last_uses(const IndexedProgram& program);

}  // namespace sinter::kernel
