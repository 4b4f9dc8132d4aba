// Which dimensions of a recurrence tell independent sequences apart.
#pragma once

#include "problem/shaped.hpp"

namespace sinter::fuse {

/// Gives the cell its domain, and the members their axes. Those are the dimensions that go index
/// for index through the whole body.
void find_sequences(problem::Shaped& problem, problem::Shaped::Cell& cell);

}  // namespace sinter::fuse
