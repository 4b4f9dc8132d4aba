// All that it takes to compute a problem, ready to run.
#pragma once

#include <vector>

#include "fuse/partition.hpp"
#include "runtime/launch.hpp"

namespace sinter::fuse {

/// The launch of one group's kernel.
struct Task {
  std::vector<int> outputs;    ///< the nodes that it stores
  std::vector<int> last_read;  ///< stored nodes that no later task reads
  std::vector<Site> sites;     ///< by fault bit
  runtime::Launch launch;
  std::vector<int> nodes;  ///< all that it computes, in order
};

struct Plan {
  std::vector<Task> tasks{};  ///< in order; Destinations are all in the last
  /// A destination is read at other positions than the one being written, so this plan cannot run.
  bool needs_temporary = false;
  /// If one task stores one node: the `reads` whose memory it could be stored over.
  std::vector<int> overwritable{};
};

/// Its programs depend on the problem alone, and not on the machine.
Plan make_plan(const Shaped& problem);
inline Plan make_plan(const problem::Problem& problem) { return make_plan(Shaped(problem)); }

}  // namespace sinter::fuse
