// The two ways to run a scan statement. Each takes the values of `Recurrence::taken`, and gives the
// last states and then the outputs.
#pragma once

#include <vector>

#include "differential/script.hpp"

namespace sinter::test {

std::vector<Tensor> by_scan(const Statement& statement, const std::vector<Tensor>& taken);

/// Evaluates each op of each step. With no steps there is nothing to stack, and it gives no
/// outputs.
std::vector<Tensor> by_plain_loop(const Statement& statement, const std::vector<Tensor>& taken);

}  // namespace sinter::test
