#include "graph/evaluate/budget.hpp"

#include <algorithm>

#include "graph/evaluate/evaluate.hpp"
#include "graph/evaluate/walk.hpp"

namespace sinter::graph {
namespace {

constexpr double kOrphansPerResult = 4;

struct Survey {
  Load load;
  runtime::PooledVector<Storage*> to_evaluate;
};

Survey survey(const NodeRef& node) {
  Walk walk;
  walk.until_unblocked([&] { return walk.add(node); });
  const problem::Problem& problem = walk.problem();
  const int root = static_cast<int>(problem.nodes.size()) - 1;

  Survey result{{.source_elements = node->load.source_elements}, {}};
  Load& load = result.load;
  runtime::PooledVector<int> depths(root + 1, 1);
  for (int i = 0; i <= root; ++i) {
    load.weight += own_weight(*walk.visit(i).node);
    problem.for_each_read(i, [&](const problem::Read& read) {
      depths[i] = std::max(depths[i], read.node < 0 ? 1 : depths[read.node] + 1);
    });
  }
  load.depth = depths[root];
  load.inputs = static_cast<int>(std::ranges::count(problem.reads, -1, &problem::Read::node));
  const auto [input_bytes, orphaned_bytes] = walk.retained_bytes();
  load.input_bytes = input_bytes;

  int heaviest = -1;
  double operand_bytes = 0;
  const auto burden = [&](int i) {
    return std::pair(depths[i] >= kMaxDepth, walk.visit(i).node->load.weight);
  };
  problem.for_each_read(root, [&](const problem::Read& read) {
    if (read.node < 0 || std::ranges::count(result.to_evaluate, walk.visit(read.node).storage))
      return;
    result.to_evaluate.push_back(walk.visit(read.node).storage);
    operand_bytes += static_cast<double>(result.to_evaluate.back()->bytes);
    if (heaviest < 0 || burden(read.node) > burden(heaviest)) heaviest = read.node;
  });
  if (orphaned_bytes > std::max(kMaxOrphanedBytes, kOrphansPerResult * operand_bytes))
    return result;
  result.to_evaluate.clear();
  if (heaviest >= 0 &&
      (load.weight > kMaxWeight || load.depth > kMaxDepth || load.inputs > kMaxInputs))
    result.to_evaluate.push_back(walk.visit(heaviest).storage);
  return result;
}

}  // namespace

Load keep_within_budget(const NodeRef& node) {
  for (;;) {
    const auto [load, to_evaluate] = survey(node);
    if (to_evaluate.empty()) return load;
    evaluate(to_evaluate);
  }
}

}  // namespace sinter::graph
