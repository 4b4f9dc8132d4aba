#pragma once

#include <memory>

#include "fuse/plan.hpp"

namespace sinter::fuse {

struct FoundPlan {
  /// Holds until the thread's next call. Null if the problem is not worth planning.
  const Plan* plan;
  /// Shares the plan, unless it is about to serve other sizes.
  const std::shared_ptr<const Plan>* lasting;
};

/// The plan for `problem`, made only if this thread has none that serves its sizes.
/// If `may_decline`, the caller can run the nodes one by one instead.
FoundPlan plan_for(const problem::Problem& problem, bool may_decline);

}  // namespace sinter::fuse
