// Loop fusion between a reduction and an output: where the reduction's loops go over just the axes
// of the output, they store it on their way. A loss and its gradient thus read their inputs once.
#pragma once

#include <vector>

#include "loops/nest.hpp"

namespace sinter::loops {

/// Gives each output a host if it can have one. An output that needs one and finds none leaves for
/// a nest of its own, and those are returned.
std::vector<Nest> find_hosts(Nest& nest);

}  // namespace sinter::loops
