// SINTER_RECORD.
#pragma once

#include "fuse/plan.hpp"

namespace sinter::fuse {

bool is_recording();

/// Whether this process records, or has a bundle. A bundle serves a recorded problem at other
/// sizes, so an op should then not choose its nodes by size.
bool works_with_bundles();

/// Appends the problem to the recording, if there is one and the problem adds something to it.
/// What goes wrong is a warning.
void record(const problem::Problem& problem, const Plan& plan);

}  // namespace sinter::fuse
