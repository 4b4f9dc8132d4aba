// The process's list of summaries (evaluate/summaries.hpp). It does not keep them alive.
#pragma once

#include <vector>

#include "graph/storage/storage.hpp"

namespace sinter::graph {

/// Call it before any other thread can see `storage`. Returns the length of the list.
size_t list_summary(Storage& storage);
void forget_summary(Storage& storage);

/// Up to `most` of them, from the oldest on.
std::vector<Ref<Storage>> listed_summaries(size_t most);

}  // namespace sinter::graph
