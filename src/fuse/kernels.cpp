#include "fuse/kernels.hpp"

#include "fuse/estimate.hpp"
#include "loops/cost.hpp"
#include "support/tuning.hpp"

namespace sinter::fuse {
namespace {

using problem::Kind;

// Whether it goes through an operand against the order of that one's memory.
bool is_crossing(const Shaped& problem, int node) {
  const Shape& own = *problem.nodes[node].layout;
  if (own.innermost_first.empty()) return false;
  const size_t back = own.rank() - own.innermost_first[0];
  bool crosses = false;
  problem.for_each_read(node, [&](const Shaped::Read& read) {
    const Shape& view = *read.layout;
    crosses |= back <= view.rank() && view.sizes[view.rank() - back].sample() > 1 &&
               std::abs(view.strides[view.rank() - back].sample()) > kernel::kMaxFixedStride;
  });
  return crosses;
}

// What a broadcast has made far larger than the problem's own data is stored only if it is small.
bool is_affordable(const Shaped::Node& node, const Estimate& estimate) {
  return estimate.weight == 1 ||
         node.layout->numel.roughly() * static_cast<double>(element_size(node.recipe.dtype)) <=
             tuning::kSharedCacheBytes;
}

// The attempt from which on a node is stored, if its kernel is slow.
enum Suspicion : uint8_t { kRearranges, kReduces, kIsReduced, kNone };

List<Suspicion> suspicions_of(const Shaped& problem, std::span<const Estimate> estimates) {
  List<Suspicion> found(problem.size(), kNone);
  for (int node = 0; node < problem.size(); ++node) {
    const Kind kind = problem.nodes[node].recipe.kind;
    if (problem.notes[node].is_opaque || problem.notes[node].cell >= 0) continue;
    if (kind == Kind::Concatenate || kind == Kind::Lookup ||
        (kind == Kind::Map && is_crossing(problem, node)))
      found[node] = kRearranges;
    if (kind == Kind::Contract) found[node] = kReduces;
    if (kind != Kind::Reduce) continue;
    found[node] = kReduces;
    if (const int terms = problem.read_of(node, 0).node;
        terms >= 0 && is_affordable(problem.nodes[terms], estimates[terms]))
      found[terms] = std::min(found[terms], kIsReduced);
  }
  return found;
}

loops::Cost cost_of(const loops::Forest& forest) {
  loops::Cost sum{0, tuning::kKernelTime};
  for (const loops::Tree& tree : forest.trees) {
    const auto [bytes, time] = loops::cost_of(tree);
    sum.bytes += bytes;
    sum.time += time + tuning::kSweepTime;
  }
  return sum;
}

double time_of(const Kernels& kernels) {
  double time = 0;
  for (const loops::Forest& forest : kernels.forests) time += cost_of(forest).time;
  return time;
}

class Chooser {
 public:
  explicit Chooser(const Shaped& problem)
      : problem_(problem),
        estimates_(estimates_of(problem)),
        suspicions_(suspicions_of(problem, estimates_)),
        apart_(problem.size()) {}

  Kernels run() && {
    Kernels best = attempt();
    for (const Suspicion suspicion : {kRearranges, kReduces, kIsReduced}) {
      if (!set_apart(best, suspicion)) continue;
      if (Kernels other = attempt(); time_of(other) < tuning::kClearlyQuicker * time_of(best))
        best = std::move(other);
    }
    return best;
  }

 private:
  Kernels attempt() const {
    Kernels kernels{partition_of(problem_, estimates_, apart_), {}};
    for (const Group& group : kernels.partition.groups)
      kernels.forests.push_back(
          group.is_opaque ? loops::Forest{}
                          : forest_of(group.nest, group.to_unroll, problem_.scratch_argument()));
    return kernels;
  }

  // What the group would take with the suspects stored, if all of its loops were perfect then.
  double least_time(const Group& group, double bytes, const List<int>& suspects) const {
    double arithmetic = 0, storing = 0;
    for (const int node : group.nodes) arithmetic += estimates_[node].own_time;
    for (const int node : suspects)
      storing += tuning::kKernelTime +
                 2 * estimates_[node].access * problem_.nodes[node].layout->numel.roughly();
    return std::max(arithmetic, bytes * loops::time_per_byte(bytes) + storing);
  }

  // Returns whether another attempt could gain enough to be worth its planning.
  bool set_apart(const Kernels& kernels, Suspicion suspicion) {
    double gain = 0;
    for (const loops::Forest* forest = kernels.forests.data();
         const Group& group : kernels.partition.groups) {
      const loops::Forest& own = *forest++;
      List<int> suspects;
      for (const int node : group.nodes)
        if (!kernels.partition.reasons[node] && suspicions_[node] <= suspicion)
          suspects.push_back(node);
      if (suspects.empty()) continue;
      const auto [bytes, time] = cost_of(own);
      const double least = least_time(group, bytes, suspects);
      if (least >= tuning::kClearlyQuicker * time) continue;
      bool is_new = false;
      for (const int node : suspects) is_new |= !std::exchange(apart_[node], 1);
      if (is_new) gain += time - least;
    }
    return gain > tuning::kLeastGainOfAPlan &&
           gain * tuning::kRunsOfAPlan > problem_.size() * tuning::kNodePlanningTime &&
           gain > (1 - tuning::kClearlyQuicker) * time_of(kernels);
  }

  const Shaped& problem_;
  const std::vector<Estimate> estimates_;
  const List<Suspicion> suspicions_;
  List<uint8_t> apart_;
};

}  // namespace

Kernels kernels_of(const Shaped& problem) { return Chooser(problem).run(); }

}  // namespace sinter::fuse
