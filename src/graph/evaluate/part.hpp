// Copies that are filled only where they are seen. Each row that is taken from an expression is a
// view of a tensor of its own, and copying all of that for every row would take quadratic time.
// Nothing here may be called during a Flight.
#pragma once

#include "graph/storage/storage.hpp"

namespace sinter::graph {

/// Gives memory to a pending storage that has a Part, and copies that part.
void fill_part(Storage& copy);

/// Copies the rest too, if the storage has a Part. Call it before a view reaches outside that.
void fill_rest(Storage& copy);

}  // namespace sinter::graph
