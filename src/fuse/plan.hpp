// All that it takes to compute a problem, ready to run.
#pragma once

#include <variant>
#include <vector>

#include "fuse/partition.hpp"
#include "procedure/procedure.hpp"
#include "product/product.hpp"
#include "runtime/launch.hpp"

namespace sinter::fuse {

struct Series;
struct Task;

struct Plan {
  std::vector<Task> tasks;  ///< in order; Destinations are all in the last
  /// A destination is read at other positions than the one being written, so this plan cannot run.
  bool needs_temporary = false;
  /// If one task stores one node: the `reads` whose memory it could be stored over.
  std::vector<int> overwritable{};
};

/// The plan of one step of a recurrence, and what to give it for each (fuse/replay.hpp).
struct Replay {
  /// An argument that moves through a sequence, by `step` bytes at a time.
  struct Slice {
    int own;
    runtime::Binding first;
    int64_t step = 0;
  };
  struct State {
    int argument;
    int next;  ///< the node of the step that has its next value
    int last;  ///< the argument that gets its last one, or -1
  };

  Plan plan;
  int64_t steps = 0;
  int first_node = 0;            ///< the argument of the step's node 0
  std::vector<int64_t> bytes{};  ///< of each node, or 0 if it is a slice
  std::vector<Slice> slices{};
  std::vector<State> states{};
};

/// Its bands, in series of equal ones (fuse/outline.hpp).
using Pipeline = std::vector<Series>;

/// The work of one group.
struct Task {
  std::vector<int> outputs;    ///< the nodes that it stores
  std::vector<int> last_read;  ///< stored nodes that no later task reads
  std::vector<Site> sites;     ///< by fault bit, from runtime::Faults::first_site on
  std::variant<runtime::Launch, product::Product, procedure::Call, Pipeline, Replay> work;
  std::vector<int> nodes;  ///< all that it computes, in order
};

/// The plan of a band, and what to give it for each band of its series.
struct Series {
  struct Argument {
    int own;
    runtime::Binding whole;      ///< for the first band
    std::vector<int64_t> steps;  ///< along each loop
  };

  Plan plan;
  std::vector<int64_t> counts;  ///< of the loops, outermost first
  std::vector<Argument> arguments;
  int first_node;              ///< the argument of node 0
  std::vector<int64_t> bytes;  ///< of each node. The last is the root, which has an Argument
};

/// Its programs depend on the problem alone, and not on the machine.
Plan make_plan(const Shaped& problem);
inline Plan make_plan(const problem::Problem& problem) { return make_plan(Shaped(problem)); }

}  // namespace sinter::fuse
