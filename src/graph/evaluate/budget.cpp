#include "graph/evaluate/budget.hpp"

#include <algorithm>

#include "graph/evaluate/cuts.hpp"
#include "graph/evaluate/evaluate.hpp"

namespace sinter::graph {
namespace {

Load exact_load(Walk& walk) {
  const problem::Problem& problem = walk.problem();
  runtime::PooledVector<int> depths(walk.size());
  int weight = 0;
  for (int node = 0; node < walk.size(); ++node) {
    const Node& own = *walk.visit(node).node;
    weight += own.weight;
    problem.for_each_read(node, [&](const problem::Read& read) {
      if (read.node >= 0) depths[node] = std::max(depths[node], depths[read.node]);
    });
    depths[node] += !own.levels;
  }
  Load load = walk.visit(walk.size() - 1).node->load;
  load.weight.correct(weight);
  load.inputs.correct(std::ranges::count(problem.reads, -1, &problem::Read::node));
  load.depth = depths.back();
  for (const Source& source : walk.sources())
    if (problem.reads[source.read].node < 0)
      load.largest_input = std::max(load.largest_input, source.body->storage->bytes);
  return load;
}

// A graph that is nearly too large would have to be counted again at once.
bool is_near_its_limits(const Load& load) {
  return load.depth > 1 && (8 * load.weight.count > 7 * kMaxWeight || load.depth > kMaxDepth ||
                            8 * load.inputs.count > 7 * kMaxInputs);
}

}  // namespace

Load keep_within_budget(const NodeRef& node) {
  for (;;) {
    Pieces pieces;
    {
      Walk walk;
      walk.until_unblocked([&] { return walk.add(node); });
      if (const Load load = exact_load(walk); !is_near_its_limits(load)) return load;
      pieces = oldest_pieces(walk);
    }
    evaluate(std::move(pieces));
  }
}

}  // namespace sinter::graph
