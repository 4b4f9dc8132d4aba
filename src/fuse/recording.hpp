// SINTER_RECORD.
#pragma once

#include "fuse/plan.hpp"

namespace sinter::fuse {

bool is_recording();

/// Appends the problem to the recording, if there is one and the problem adds something to it.
/// What goes wrong is a warning.
void record(const problem::Problem& problem, const Plan& plan);

}  // namespace sinter::fuse
