// The process's list of summaries: pending reductions and lookups that are much smaller than what
// they read. It does not keep them alive.
#pragma once

#include <vector>

#include "graph/storage/storage.hpp"

namespace sinter::graph {

/// The oldest summary, if the list has outgrown its limits.
struct Overdue {
  Ref<Storage> summary;
  bool is_unlisted = false;  ///< there was no room for it any more
};

/// Call it before any other thread can see `storage`.
Overdue list_summary(Storage& storage, double input_bytes);
void forget_summary(Storage& storage);

std::vector<Ref<Storage>> listed_summaries();

}  // namespace sinter::graph
