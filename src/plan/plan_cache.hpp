#pragma once

#include <memory>

#include "plan/plan.hpp"

namespace sinter::plan {

/// Tests set this to hold the other forms of a plan to the basic one.
inline bool only_basic_forms = false;

/// The plan for `problem`, made only if this thread has not met the problem lately. The reference
/// holds until the thread's next call.
const std::shared_ptr<const Plan>& plan_for(const Problem& problem);

}  // namespace sinter::plan
