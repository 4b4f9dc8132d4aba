// The forms of a reduction: split among threads if it has few results, and bare if its row is
// short.
#pragma once

#include <cstddef>
#include <vector>

#include "plan/dataflow.hpp"

namespace sinter::plan {

/// A recording needs each form of a reduction, whichever suits the recorded sizes. NotRows is what
/// large sizes give, unless they have only a few long rows.
enum class Splitting { BySize, Always, NotRows, Never };

/// The same for a sum along a row, which needs no loops over runs and chunks if the row is short.
enum class Rows { BySize, Short, Long };

struct Form {
  Splitting splitting = Splitting::BySize;
  Rows rows = Rows::BySize;
};

struct Scratch {
  int argument;
  size_t bytes = 0;
};

/// Moves the chunks of long reductions, or their terms if those are costly, into nests of their
/// own, which are returned in the order in which they must run. They leave their results in
/// `scratch`, and `nest` only combines those.
std::vector<Nest> split_reductions(Nest& nest, Splitting splitting, Scratch& scratch);

void mark_short_rows(Nest& nest, Rows rows);

}  // namespace sinter::plan
