// Which nodes share a kernel.
//
// Storing every node is always a valid plan. Starting from that, each node is decided once, after
// all that read it: it is computed in their kernels if the cost model says that this gains.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fuse/estimate.hpp"
#include "loops/nest.hpp"

namespace sinter::fuse {

using problem::Size;

/// Why a node is stored.
enum class Reason : uint8_t {
  Asked,
  Written,
  Kept,
  Scan,
  Scatter,
  NotAffine,
  SeveralOffsets,
  SeveralLoops,
  SeveralKernels,
  Broadcast,
  LoopOrder,
  PartlyRead,
  TooLarge,
  SlowLoops,
  Opaque,
  Factor,
};

/// A step that can raise a fault.
struct Site {
  int node, step;
  bool operator==(const Site&) const = default;
};

/// What one kernel computes.
struct Group {
  std::vector<int> nodes;       ///< in order; a node that is not stored may be in several groups
  std::vector<double> repeats;  ///< for each of them, how often it computes an element on average
  std::vector<int> stored;      ///< the nodes that it stores
  std::vector<Site> sites;      ///< by fault bit
  loops::Nest nest;
  loops::Axes to_unroll = 0;
  bool is_opaque = false;  ///< it is one such node or a replayed cell, and has no nest
};

struct Partition {
  std::vector<Group> groups;  ///< in the order in which they run; Destinations are in the last
  std::vector<std::optional<Reason>> reasons;  ///< for each node that is stored
};

/// The nodes that are marked in `apart` are stored by kernels that do not read them.
Partition partition_of(const Shaped& problem, std::span<const Estimate> estimates,
                       std::span<const uint8_t> apart);

}  // namespace sinter::fuse
