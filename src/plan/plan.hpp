// Which kernels compute a problem.
#pragma once

#include <vector>

#include "plan/group.hpp"
#include "runtime/launch.hpp"

namespace sinter::plan {

struct Kernel {
  std::vector<int> outputs;    ///< the nodes that it stores
  std::vector<int> fused;      ///< those that it computes without storing them
  std::vector<int> inputs;     ///< the arguments of the memory that it reads
  std::vector<int> last_read;  ///< stored nodes that no later kernel reads
  std::vector<Site> sites;     ///< by fault bit
  runtime::Launch launch;
};

struct Plan {
  std::vector<Kernel> kernels;  ///< in order; Destinations are all in the last
  std::vector<Facts> facts;
  /// A destination is read at other positions than the one being written, so this plan cannot run.
  bool needs_temporary = false;
  /// If one kernel stores one node: the `reads` whose memory it could be stored over.
  std::vector<int> overwritable;
};

/// In the best form, or in the basic one if that is asked for or if only that is in the bundles.
Plan make_plan(const Problem& problem, bool basic = false);

}  // namespace sinter::plan
