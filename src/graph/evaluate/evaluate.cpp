#include "graph/evaluate/evaluate.hpp"

#include "graph/evaluate/budget.hpp"
#include "graph/evaluate/part.hpp"
#include "graph/evaluate/run.hpp"
#include "graph/evaluate/summaries.hpp"
#include "graph/evaluate/survivors.hpp"

namespace sinter::graph {
namespace {

void evaluate_together(std::span<Storage* const> roots, Cutting allowed) {
  make_room(roots.front()->bytes, roots);
  for (;; allowed = Cutting::None) {
    Pieces pieces;
    {
      Walk walk;
      walk.until_unblocked([&] { return pose_problem(walk, roots); });
      if (walk.size() == 0) return;
      if (const fuse::Plan* plan = plan_or_cut(walk, allowed, pieces).plan) {
        run(walk, *plan);
        return;
      }
    }
    evaluate(std::move(pieces));
  }
}

}  // namespace

bool pose_problem(Walk& walk, std::span<Storage* const> roots) {
  for (Storage* root : roots)
    if (!root->is_open && !walk.add(*root)) return false;
  for (const Storage* root : roots)
    if (!root->is_open && !ask_for(walk, *root)) return false;
  if (!add_siblings(walk)) return false;
  for (int node = walk.size(); node-- > 0;) {
    judge(walk, node);
    pass_survival_down(walk, node, false);
  }
  return true;
}

// What reads exposed memory may belong to a live expression, and must then stay pending.
fuse::FoundPlan plan_or_cut(Walk& walk, Cutting allowed, Pieces& pieces) {
  for (int node = 0; node < walk.size(); ++node)
    if (walk.visit(node).node->reads_exposed) allowed = Cutting::None;
  if (allowed == Cutting::Any) pieces = further_pieces(walk);
  if (!pieces.empty()) return {};
  const fuse::FoundPlan found = fuse::plan_for(walk.problem(), allowed != Cutting::None);
  if (!found.plan) pieces = single_nodes(walk);
  return found;
}

void evaluate(Pieces pieces) {
  runtime::PooledVector<Storage*> roots;
  for (auto& results : pieces) {
    roots.clear();
    for (const Ref<Storage>& result : results) roots.push_back(result.get());
    evaluate_together(roots, Cutting::IntoNodes);
    results.clear();
  }
}

void evaluate(std::span<Storage* const> roots) {
  for (Storage* root : roots)
    if (root->part && root->is_pending()) [[unlikely]]
      fill_part(*root);
  while (!roots.empty()) {
    size_t count = 1;
    if (roots.size() > 1) {
      Batch batch;
      for (count = 0; count < roots.size() && batch.admits(roots[count]->pending_node());) ++count;
    }
    evaluate_together(roots.first(count), Cutting::Any);
    roots = roots.subspan(count);
  }
}

}  // namespace sinter::graph
