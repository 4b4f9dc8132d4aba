// Gives threads a share of reductions that have few results.
#pragma once

#include <cstddef>
#include <vector>

#include "plan/dataflow.hpp"

namespace sinter::plan {

/// A recording needs each form of a reduction, whichever suits the recorded sizes. NotRows is what
/// large sizes give, unless they have only a few long rows.
enum class Splitting { BySize, Always, NotRows, Never };

struct Scratch {
  int argument;
  size_t bytes = 0;
};

/// Moves the chunks of long reductions into nests of their own, which are returned in the order in
/// which they must run. They leave their totals in `scratch`, and `nest` only combines those.
std::vector<Nest> split_reductions(Nest& nest, Splitting splitting, Scratch& scratch);

}  // namespace sinter::plan
