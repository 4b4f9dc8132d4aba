// Loop fission for the sake of threads. A reduction with few results would keep a nest on few
// threads, so its chunks, or its terms if those are costly, are computed by an earlier nest.
#pragma once

#include <vector>

#include "loops/nest.hpp"

namespace sinter::loops {

/// Memory that the nests of one kernel hand values on through.
struct Scratch {
  int argument;
  Size bytes = 0;
};

/// Returns the earlier nests, in the order in which they must run. `nest` loads what they leave.
std::vector<Nest> split_reductions(Nest& nest, Scratch& scratch);

}  // namespace sinter::loops
