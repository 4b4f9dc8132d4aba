#include "graph/evaluate.hpp"

#include <sinter/engine.hpp>

#include "graph/access.hpp"
#include "graph/budget.hpp"
#include "graph/run.hpp"
#include "plan/describe.hpp"
#include "plan/plan_cache.hpp"

namespace sinter::graph {
namespace {

bool pose_problem(Walk& walk, std::span<Storage* const> roots) {
  for (Storage* root : roots)
    if (!walk.add(*root)) return false;
  for (const Storage* root : roots) {
    const int node = walk.node_of(*root);
    if (node < 0) continue;
    if (!walk.claim(node)) return false;
    walk.problem().nodes[node].role = plan::Role::Result;
    walk.visit(node).survives = true;
  }
  for (int node = walk.size(); node-- > 0;) {
    judge(walk, node);
    pass_survival_down(walk, node, false);
  }
  return true;
}

template <class Tell>
std::string tell_about(const char* op, const TensorLike& t, Tell tell) {
  const Composite stays_lazy;
  layout_of(op, t);
  const Tensor tensor{TensorArg(t)};
  Storage* const root = Access::body(tensor).storage.get();
  Walk walk;
  walk.until_unblocked([&] { return pose_problem(walk, {&root, 1}); });
  return tell(walk.problem(), walk.size() ? *plan::plan_for(walk.problem()) : plan::Plan{});
}

}  // namespace

void evaluate(std::span<Storage* const> roots) {
  while (!roots.empty()) {
    size_t count = 1;
    if (roots.size() > 1) {
      Batch batch;
      for (count = 0; count < roots.size() && batch.admits(roots[count]->pending_node());) ++count;
    }
    Walk walk;
    walk.until_unblocked([&] { return pose_problem(walk, roots.first(count)); });
    if (walk.size()) run(walk, *plan::plan_for(walk.problem()));
    roots = roots.subspan(count);
  }
}

}  // namespace sinter::graph

namespace sinter {

void eval(std::span<const Tensor> tensors) {
  runtime::PooledVector<graph::Storage*> roots;
  roots.reserve(tensors.size());
  for (const Tensor& t : tensors) roots.push_back(graph::defined_body("eval", t).storage.get());
  graph::evaluate(roots);
  for (graph::Storage* root : roots) graph::evaluate_or_throw(*root);
}

std::string explain(const TensorLike& t) {
  return graph::tell_about("explain", t, [](const plan::Problem& problem, const plan::Plan& plan) {
    return plan.kernels.empty() ? "evaluated already: nothing to run\n"
                                : plan::describe(problem, plan);
  });
}

std::string to_dot(const TensorLike& t) { return graph::tell_about("to_dot", t, plan::draw); }

}  // namespace sinter
