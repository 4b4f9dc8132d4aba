// Turning a reduction that would run along its terms into one that runs across its results, with a
// result in each lane. No lanes then have to be folded, and what follows runs in vectors too.
#pragma once

#include "plan/dataflow.hpp"

namespace sinter::plan {

/// Turns the minima and the like whose inputs stay contiguous or in registers that way.
void turn_all_pairs(Nest& nest);

/// Turns all reductions over short rows, and returns their axes, and that of a scan along rows.
/// Their operands then have to be transposed.
Axes turn_short_rows(Nest& nest);

}  // namespace sinter::plan
