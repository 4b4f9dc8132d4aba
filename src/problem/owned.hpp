// A problem that keeps its layouts alive, as one that no graph stands behind must.
#pragma once

#include <vector>

#include "problem/problem.hpp"

namespace sinter::problem {

struct Owned {
  Problem problem;
  std::vector<LayoutRef> layouts;

  const Layout* hold(LayoutRef layout) { return layouts.emplace_back(std::move(layout)).get(); }
};

/// Those of the nodes, then those of the reads.
inline std::vector<const Layout*> layouts_of(const Problem& problem) {
  std::vector<const Layout*> layouts;
  layouts.reserve(problem.nodes.size() + problem.reads.size());
  for (const Node& node : problem.nodes) layouts.push_back(node.layout);
  for (const Read& read : problem.reads) layouts.push_back(read.layout);
  return layouts;
}

inline Owned owned_copy(const Problem& problem) {
  const std::vector<const Layout*> layouts = layouts_of(problem);
  return {problem, {layouts.begin(), layouts.end()}};
}

}  // namespace sinter::problem
