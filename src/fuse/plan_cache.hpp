#pragma once

#include <memory>

#include "fuse/plan.hpp"

namespace sinter::fuse {

/// The plan for `problem`, made only if this thread has not met the problem lately. The reference
/// holds until the thread's next call.
const std::shared_ptr<const Plan>& plan_for(const problem::Problem& problem);

}  // namespace sinter::fuse
