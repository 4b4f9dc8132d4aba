// The kernels of a problem: a partition, and the loop trees of each of its groups.
//
// A partition prices each node before the loops are known. Now and then those turn out far worse
// than it expected: they gather, test guards, or fill few lanes. Up to three more partitions then
// store ever more of the nodes that can cause this, and the one with the quickest trees is taken.
#pragma once

#include "fuse/partition.hpp"
#include "loops/forest.hpp"

namespace sinter::fuse {

struct Kernels {
  Partition partition;
  std::vector<loops::Forest> forests;  ///< one for each group
};

Kernels kernels_of(const Shaped& problem);

}  // namespace sinter::fuse
