// A recurrence that is no single kernel: one step is planned as a problem of its own, and that plan
// runs once for each step.
#pragma once

#include <memory>

#include "fuse/plan.hpp"

namespace sinter::fuse {

/// The arguments of the whole problem are all inputs here, with the same numbers. A step reads its
/// State where the whole problem has stored that, and its Item at the Item's own argument.
struct StepProblem {
  std::unique_ptr<Shaped> problem = std::make_unique<Shaped>();
  List<int> nodes{};  ///< the whole problem's number for each of its nodes
};

StepProblem step_of(const Shaped& whole, const Shaped::Cell& cell);

/// Gives the task its work, and the sites of its faults.
void write_replay(const Shaped& whole, const Shaped::Cell& cell, Task& task);

}  // namespace sinter::fuse
