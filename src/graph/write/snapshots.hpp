// Moving the tokens of bodies to a copy of their values. The bodies share one storage, which the
// caller has claimed and locked.
#pragma once

#include <span>

#include "graph/storage/storage.hpp"

namespace sinter::graph {

/// What a snapshot of the body alone would take.
int64_t bytes_to_copy(const Body& body);

/// It reorders `bodies`.
void take_snapshots(std::span<Body*> bodies);

/// Copies nothing: whoever reads through the tokens meets `fault`.
void give_fault(std::span<Body*> bodies, std::exception_ptr fault);

}  // namespace sinter::graph
