#include "graph/storage/summary_list.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace sinter::graph {
namespace {

constexpr size_t kMaxSummaries = 256;
constexpr double kMaxListedBytes = 256 << 20;

struct Entry {
  Storage* storage;  // not counted: it leaves the list as it dies
  double input_bytes;
};

// Oldest first.
struct List {
  Lock lock;
  std::array<Entry, kMaxSummaries> entries{};
  size_t count = 0;

  std::span<Entry> listed() { return {entries.data(), count}; }
  void remove(Entry* entry) { std::copy(entry + 1, entries.data() + count--, entry); }
} summaries;

// Null if it is dying.
Ref<Storage> try_to_share(Storage* storage) {
  int64_t references = storage->references;
  while (references > 0 && !storage->references.compare_exchange_weak(references, references + 1)) {
  }
  return Ref<Storage>::adopt(references > 0 ? storage : nullptr);
}

}  // namespace

Overdue list_summary(Storage& storage, double input_bytes) {
  Overdue oldest;
  const Locked guard(summaries.lock);
  double listed_bytes = 0;
  for (const Entry& entry : summaries.listed()) listed_bytes += entry.input_bytes;
  oldest.is_unlisted = summaries.count == kMaxSummaries;
  if (oldest.is_unlisted || listed_bytes > kMaxListedBytes) {
    oldest.summary = try_to_share(summaries.entries[0].storage);
    std::ranges::rotate(summaries.listed(), summaries.listed().begin() + 1);
    if (oldest.is_unlisted) summaries.remove(&summaries.listed().back());
  }
  storage.is_summary = true;
  summaries.entries[summaries.count++] = {&storage, input_bytes};
  return oldest;
}

void forget_summary(Storage& storage) {
  const Locked guard(summaries.lock);
  const auto listed = summaries.listed();
  if (const auto entry = std::ranges::find(listed, &storage, &Entry::storage);
      entry != listed.end())
    summaries.remove(&*entry);
}

std::vector<Ref<Storage>> listed_summaries() {
  std::vector<Ref<Storage>> alive;
  alive.reserve(kMaxSummaries);
  const Locked guard(summaries.lock);
  for (const Entry& entry : summaries.listed())
    if (Ref<Storage> summary = try_to_share(entry.storage)) alive.push_back(std::move(summary));
  return alive;
}

}  // namespace sinter::graph
