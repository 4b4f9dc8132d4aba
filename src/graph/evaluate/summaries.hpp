// Pending reductions and lookups that are much smaller than what they read. Evaluating one is
// cheaper than a snapshot of its input, and frees an input that nothing else holds.
#pragma once

#include "graph/storage/storage.hpp"

namespace sinter::graph {

/// Less than this is not worth the bookkeeping.
inline constexpr int64_t kSummaryInputBytes = 64 << 10;

/// Lists `storage` if it is one, before any other thread can see it. It may evaluate older ones.
void note_summary(Storage& storage);

/// Returns whether any read `input`.
bool evaluate_summaries_of(const Storage& input);

}  // namespace sinter::graph
