// Threads for a scatter of many values into a short vector, if their order cannot matter.
#pragma once

#include "graph/graph.hpp"

namespace sinter::detail {

bool is_worth_sharing(const Tensor& base, const graph::Updates& updates);

/// As `graph::scatter`. Each part of the values goes into a vector of its own, and a reduction
/// combines those.
Tensor scatter_in_parts(const char* op, const Tensor& base, const graph::Updates& updates);

}  // namespace sinter::detail
