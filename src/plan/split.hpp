// The forms of a reduction: split among threads if it has few results, and bare if its row is
// short.
#pragma once

#include <cstddef>
#include <vector>

#include "plan/dataflow.hpp"
#include "plan/form.hpp"

namespace sinter::plan {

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
