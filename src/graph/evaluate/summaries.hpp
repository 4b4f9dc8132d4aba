// A *summary* is a pending result that keeps much more memory alive than it would take evaluated.
// Evaluating one is cheaper than a snapshot of its input, and frees inputs that nothing else holds.
// Nothing here may be called during a Flight.
#pragma once

#include <span>

#include "graph/storage/node.hpp"

namespace sinter::graph {

/// A snapshot of less than this is not worth the bookkeeping.
inline constexpr int64_t kSummaryInputBytes = 64 << 10;

/// Lists `storage` if its node is a summary, before any other thread can see it. It may evaluate
/// older ones.
void note_summary(Storage& storage, const Node& node);

/// Evaluates those that read `input` and are much smaller than a snapshot of `bytes`. Returns
/// whether there were any.
bool evaluate_summaries_of(const Storage& input, int64_t bytes);

/// Call before allocating `bytes`, for the `roots` if those are about to be evaluated. Now and then
/// it looks at what the summaries keep alive, and evaluates them if that is over the budget.
void make_room(int64_t bytes, std::span<Storage* const> roots = {});

}  // namespace sinter::graph
