#include "problem/summary.hpp"

#include <algorithm>
#include <numeric>

#include "ops/ops.hpp"
#include "support/format.hpp"

namespace sinter::problem {
namespace {

// It keeps a summary to one line.
constexpr size_t kMostNamed = 6;

std::string name_of(const Recipe& recipe) {
  switch (recipe.kind) {
    case Kind::Map: return "copy";
    case Kind::Positions: return "arange";
    case Kind::Reduce: return kernel::name_of(recipe.combine);
    case Kind::Concatenate: return "cat";
    case Kind::Contract: return "product";
    case Kind::Lookup: return "index";
    case Kind::Scatter: return "scatter";
    case Kind::Procedure: return row_of(recipe.procedure).name;
    default: return "scan";
  }
}

std::string ops_of(const Problem& problem, std::span<const int> nodes) {
  std::vector<std::string> names;
  for (const int node : nodes) {
    const size_t before = names.size();
    for (const BareStep& step : problem.steps_of(node))
      if (step.code.arity > 0) names.emplace_back(ops::name_of(step.code.op));
    if (names.size() == before) names.push_back(name_of(problem.nodes[node].recipe));
  }
  return listed(names);
}

}  // namespace

Summary summary_of(const Problem& problem, std::span<const int> nodes) {
  const Node& last = problem.nodes[nodes.back()];
  auto elements = static_cast<double>(last.layout->numel);
  std::vector<std::string> inputs;
  for (const int node : nodes)
    problem.for_each_read(node, [&](const Read& read) {
      if (std::ranges::binary_search(nodes, read.node)) return;
      inputs.push_back(format("{} {}", read.dtype, read.layout->sizes));
      elements += static_cast<double>(read.layout->numel);
    });
  return {ops_of(problem, nodes),
          format("{}{}, giving {} {}", inputs.empty() ? "" : " on ", listed(inputs),
                 last.recipe.dtype, last.layout->sizes),
          elements};
}

Summary summary_of(const Problem& problem) {
  std::vector<int> nodes(problem.nodes.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  return summary_of(problem, nodes);
}

std::string listed(const std::vector<std::string>& items) {
  std::vector<std::string> named;
  std::string text;
  for (const std::string& item : items) {
    if (std::ranges::count(named, item)) continue;
    if (named.size() == kMostNamed) return text + ", ...";
    text.append(named.empty() ? "" : ", ").append(item);
    named.push_back(item);
  }
  return text;
}

}  // namespace sinter::problem
