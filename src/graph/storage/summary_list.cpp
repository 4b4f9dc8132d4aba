#include "graph/storage/summary_list.hpp"

#include <algorithm>

namespace sinter::graph {
namespace {

struct List {
  Lock lock;
  Storage *oldest = nullptr, *newest = nullptr;  // not counted: one leaves the list as it dies
  size_t count = 0;
} summaries;

}  // namespace

size_t list_summary(Storage& storage) {
  const Locked guard(summaries.lock);
  storage.is_summary = true;
  storage.older = std::exchange(summaries.newest, &storage);
  (storage.older ? storage.older->newer : summaries.oldest) = &storage;
  return ++summaries.count;
}

void forget_summary(Storage& storage) {
  const Locked guard(summaries.lock);
  if (!storage.older && summaries.oldest != &storage) return;
  (storage.older ? storage.older->newer : summaries.oldest) = storage.newer;
  (storage.newer ? storage.newer->older : summaries.newest) = storage.older;
  storage.older = storage.newer = nullptr;
  --summaries.count;
}

std::vector<Ref<Storage>> listed_summaries(size_t most) {
  std::vector<Ref<Storage>> alive;
  const Locked guard(summaries.lock);
  alive.reserve(std::min(most, summaries.count));
  for (Storage* next = summaries.oldest; next && alive.size() < most; next = next->newer)
    if (Ref<Storage> summary = try_to_share(next)) alive.push_back(std::move(summary));
  return alive;
}

}  // namespace sinter::graph
