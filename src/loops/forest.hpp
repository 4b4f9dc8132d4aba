// From a nest to the loop trees that compute it, through all the transformations of this folder.
#pragma once

#include <vector>

#include "loops/split.hpp"
#include "loops/tree.hpp"

namespace sinter::loops {

/// The trees of one kernel, in the order in which they run.
struct Forest {
  std::vector<Tree> trees;
  size_t first_final = 0;  ///< the trees before this one write no destination
  Scratch scratch;
};

/// The axes `to_unroll` are unrolled in any case.
Forest forest_of(const Nest& nest, Axes to_unroll, int scratch_argument);

}  // namespace sinter::loops
