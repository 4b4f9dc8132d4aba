// Why the loaded bundles lack a kernel, told in ops and sizes.
#pragma once

#include "fuse/plan.hpp"

namespace sinter::fuse {

/// Lets the problem explain a later miss of any of the plan's kernels that no earlier problem
/// needed, also in a bundle that is not loaded yet.
void explain_misses_by(const problem::Problem& problem, const Plan& plan);

}  // namespace sinter::fuse
