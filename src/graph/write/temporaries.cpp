#include "graph/write/temporaries.hpp"

#include "graph/storage/summary_list.hpp"

namespace sinter::graph {
namespace {

// The node of a pending body that has no other holder than `own`, or null. The storage's count is
// read last, and only when the list of summaries no longer leads to it.
const Node* private_node(const Body& body, uint64_t own) {
  Storage& storage = *body.storage;
  if ((body.state.load() & Body::kAlive) != own || (own == Body::kHeld && body.handles != 1))
    return nullptr;
  if (storage.is_summary) forget_summary(storage);
  switch_point();
  if (storage.references.load() != 1 || storage.siblings || !storage.is_pending()) return nullptr;
  return storage.node->references.load() == 1 ? storage.node.get() : nullptr;
}

}  // namespace

[[gnu::flatten]] bool Unfolded::take(std::span<const Step> source, Fate fate) {
  const uint64_t own = fate == Fate::TensorEnds ? Body::kHeld : 1;
  size_t count = 0;
  for (const Step& step : source) copy_step(steps[count++], step);
  for (size_t i = 0; i < count; ++i) {
    if (steps[i].code.op != Op::leaf) continue;
    const Body& body = *steps[i].token.body;
    if (!body.storage->is_pending()) continue;
    if (fate == Fate::LivesOn) return false;
    const Node* node = private_node(body, i < source.size() ? own : 1);
    if (!node || temporary_count == kMaxTemporaries || count + node->step_count > std::size(steps))
      return false;
    temporaries[temporary_count++] = {node->recipe, node->layout.get(),      body.layout.get(),
                                      body.offset,  static_cast<int32_t>(i), node->step_count};
    for (const Step& step : node->steps()) copy_step(steps[count++], step);
  }
  step_count = count;
  return true;
}

bool UnfoldedProblem::take(const problem::Problem& problem) {
  const auto append = [&](int node) {
    steps.insert(steps.end(), problem.steps_of(node).begin(), problem.steps_of(node).end());
  };
  append(problem.size() - 1);
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].code.op != Op::leaf) continue;
    const problem::Read& read = problem.reads[steps[i].source];
    if (read.node < 0) continue;
    if (std::ssize(temporaries) == problem.size() - 1) return false;
    const problem::Node& node = problem.nodes[read.node];
    temporaries.push_back({node.recipe, node.layout, read.layout, read.offset,
                           static_cast<int32_t>(i), node.step_count});
    append(read.node);
  }
  return steps.size() <= detail::kMaxSteps && temporaries.size() <= Unfolded::kMaxTemporaries;
}

}  // namespace sinter::graph
