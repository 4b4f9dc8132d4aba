// Before memory is written, those who still have to read it get their values another way.
// See "Writing" in docs/concurrency.md.
#pragma once

#include <span>

#include "graph/storage/storage.hpp"

namespace sinter::graph {

/// One entry for each token that will be gone when the write has run.
using Expiring = std::span<const Body* const>;

/// Whether tokens are in the way of a write. Without a `target` the whole storage is written.
bool has_readers(Storage& storage, const Body* target, Expiring expiring);

/// Whether the write must wait for `settle`. The claim is looked at last: a thread that has moved
/// the readers away keeps it until their kernels have ended.
inline bool needs_settling(Storage& storage, const Body* target, Expiring expiring) {
  return has_readers(storage, target, expiring) || storage.claimed;
}

/// Evaluates the readers that are much smaller than a snapshot would be, and tells whether there
/// were any. Not during a Flight, like all that follow.
bool shrink_readers(Storage& storage, const Body* target, Expiring expiring = {});

/// Gives the readers a snapshot, and returns when no kernel reads the old values any more. A body
/// is left alone if all of its tokens are expiring.
void settle(Storage& storage, const Body* target, Expiring expiring = {});

/// Both of those, for memory that is about to change in a way of the user's.
void release_readers(Storage& storage, const Body* target = nullptr);

/// The same for a mapped file that no Tensor shows any more.
void leave_mapped(Storage& storage) noexcept;

/// For when there is no memory for a snapshot and no way to throw: the readers get the error being
/// handled as their fault.
void abandon_readers(Storage& storage);

}  // namespace sinter::graph
