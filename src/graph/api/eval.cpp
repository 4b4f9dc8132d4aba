// The user's ways to have tensors computed, or to see how they would be.
#include <sinter/engine.hpp>

#include "fuse/describe.hpp"
#include "graph/build/access.hpp"
#include "graph/evaluate/evaluate.hpp"
#include "graph/evaluate/walk.hpp"

namespace sinter::graph {
namespace {

template <class Tell>
std::string tell_about(const char* op, const TensorLike& t, Tell tell) {
  const Composite stays_lazy;
  layout_of(op, t);
  const Tensor tensor{TensorArg(t)};
  Storage* const root = Access::body(tensor).storage.get();
  if (root->is_open) fail_to_read_open();
  Walk walk;
  walk.until_unblocked([&] { return pose_problem(walk, {&root, 1}); });
  return tell(walk);
}

}  // namespace
}  // namespace sinter::graph

namespace sinter {

void eval(std::span<const Tensor> tensors) {
  runtime::PooledVector<graph::Storage*> roots;
  roots.reserve(tensors.size());
  for (const Tensor& t : tensors) roots.push_back(graph::defined_body("eval", t).storage.get());
  graph::evaluate(roots);
  for (graph::Storage* root : roots) graph::evaluate_if_possible(*root);
}

std::string explain(const TensorLike& t) {
  return graph::tell_about("explain", t, [](graph::Walk& walk) {
    return walk.size() == 0 ? "evaluated already: nothing to run\n"
                            : fuse::describe(walk.problem(), walk.arguments());
  });
}

std::string to_dot(const TensorLike& t) {
  return graph::tell_about("to_dot", t,
                           [](graph::Walk& walk) { return fuse::draw(walk.problem()); });
}

}  // namespace sinter
