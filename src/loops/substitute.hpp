// Copies of a nest with something else in the place of an axis. Each leaves out what is not needed,
// and decides the guards that the new ranges decide.
#pragma once

#include "loops/nest.hpp"

namespace sinter::loops {

/// With no other change.
Nest simplified(const Nest& nest);

/// With a copy of the body for each index of `axis`. Reductions over it must be single runs.
Nest unrolled(const Nest& nest, int axis);

/// Only for the indices of a parallel `axis` from `begin` up to `end`.
Nest narrowed(const Nest& nest, int axis, Size begin, Size end);

}  // namespace sinter::loops
