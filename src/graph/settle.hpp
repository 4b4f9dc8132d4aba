// Before memory is written, those who still have to read it get their values another way.
#pragma once

#include <span>

#include "graph/storage.hpp"

namespace sinter::graph {

/// One entry for each token that will be gone when the write has run.
using Expiring = std::span<const Body* const>;

/// Whether `settle` would have anything to do. Without a `target` the whole storage is written.
bool needs_settling(Storage& storage, const Body* target, Expiring expiring);

/// Evaluates the readers that are much smaller than a snapshot would be, and tells whether there
/// were any. Not while InFlight, like the next.
bool shrink_readers(Storage& storage, const Body* target);

/// Gives the readers a snapshot. A body is left alone if all of its tokens are expiring.
void settle(Storage& storage, const Body* target, Expiring expiring = {});

/// For when there is no memory for a snapshot and no way to throw: the readers get the error being
/// handled as their fault.
void abandon_readers(Storage& storage);

}  // namespace sinter::graph
