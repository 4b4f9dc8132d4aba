#include "graph/evaluate/evaluate.hpp"

#include "fuse/plan_cache.hpp"
#include "graph/evaluate/budget.hpp"
#include "graph/evaluate/run.hpp"

namespace sinter::graph {

bool pose_problem(Walk& walk, std::span<Storage* const> roots) {
  for (Storage* root : roots)
    if (!walk.add(*root)) return false;
  for (const Storage* root : roots) {
    const int node = walk.node_of(*root);
    if (node < 0) continue;
    if (!walk.claim(node)) return false;
    walk.problem().nodes[node].role = problem::Role::Result;
    walk.visit(node).survives = true;
  }
  for (int node = walk.size(); node-- > 0;) {
    judge(walk, node);
    pass_survival_down(walk, node, false);
  }
  return true;
}

void evaluate(std::span<Storage* const> roots) {
  while (!roots.empty()) {
    size_t count = 1;
    if (roots.size() > 1) {
      Batch batch;
      for (count = 0; count < roots.size() && batch.admits(roots[count]->pending_node());) ++count;
    }
    Walk walk;
    walk.until_unblocked([&] { return pose_problem(walk, roots.first(count)); });
    if (walk.size()) run(walk, *fuse::plan_for(walk.problem()));
    roots = roots.subspan(count);
  }
}

}  // namespace sinter::graph
