// Strides and offsets as functions of sizes, guessed from one layout.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "problem/equations.hpp"
#include "rules/layout.hpp"

namespace sinter::problem {

struct SymbolicLayout {
  std::vector<Variable> sizes, strides;
  Variable offset;
};

/// The elements that memory leaves out after a dimension, where that may depend on the sizes:
/// windows of 2 leave none of a row of 224, and one of a row of 225. Layouts that look alike share
/// a variable, which is found by the dimension's extent and the stride that follows it.
using Gaps = std::map<std::pair<int64_t, int64_t>, Variable>;

/// A node's layout, which is dense in the same order at all sizes.
SymbolicLayout dense_layout(Equations& equations, const Layout& layout,
                            std::vector<Variable> sizes);

/// Memory, which keeps its order, its steps, its margins and the overlap of its windows.
SymbolicLayout memory_layout(Equations& equations, const Layout& layout,
                             std::vector<Variable> sizes, Gaps& gaps);

struct ViewOfNode {
  const Layout& view;
  int64_t offset;
  const Layout& base;
  const SymbolicLayout& symbolic_base;
  int parts;  ///< 2 for a real view of a complex node, else 1
};

/// A view of a node. It adds the equations that tie its sizes to the node's.
SymbolicLayout view_layout(Equations& equations, const ViewOfNode& read);

}  // namespace sinter::problem
