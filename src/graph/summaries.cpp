#include "graph/summaries.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "graph/evaluate.hpp"
#include "graph/walk.hpp"

namespace sinter::graph {
namespace {

constexpr size_t kMaxSummaries = 256;
constexpr double kLeastShrinking = 8, kMaxListedBytes = 256 << 20;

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

template <class Question>
bool ask(Storage& summary, Question question) {
  Walk walk;
  walk.until_unblocked([&] { return walk.add(summary); });
  return question(walk);
}

}  // namespace

void note_summary(Storage& storage) {
  const NodeRef node = storage.pending_node();
  if (!node || node->reads_exposed) return;
  const double input_bytes = node->load.input_bytes;
  if (input_bytes <
      std::max<double>(kSummaryInputBytes, kLeastShrinking * static_cast<double>(storage.bytes)))
    return;

  Ref<Storage> oldest;
  bool must_go = false;
  {
    const Locked guard(summaries.lock);
    double listed_bytes = 0;
    for (const Entry& entry : summaries.listed()) listed_bytes += entry.input_bytes;
    must_go = summaries.count == kMaxSummaries;
    if (must_go || listed_bytes > kMaxListedBytes) {
      oldest = try_to_share(summaries.entries[0].storage);
      std::ranges::rotate(summaries.listed(), summaries.listed().begin() + 1);
      if (must_go) summaries.remove(&summaries.listed().back());
    }
    storage.is_summary = true;
    summaries.entries[summaries.count++] = {&storage, input_bytes};
  }
  if (oldest &&
      (must_go || ask(*oldest, [](Walk& walk) { return walk.retained_bytes().orphaned > 0; })))
    evaluate(*oldest);
}

void forget_summary(Storage& storage) {
  const Locked guard(summaries.lock);
  const auto listed = summaries.listed();
  if (const auto entry = std::ranges::find(listed, &storage, &Entry::storage);
      entry != listed.end())
    summaries.remove(&*entry);
}

bool evaluate_summaries_of(const Storage& input) {
  std::vector<Ref<Storage>> candidates;
  candidates.reserve(kMaxSummaries);
  {
    const Locked guard(summaries.lock);
    for (const Entry& entry : summaries.listed())
      if (Ref<Storage> summary = try_to_share(entry.storage))
        candidates.push_back(std::move(summary));
  }
  std::vector<Storage*> readers;
  for (const Ref<Storage>& summary : candidates)
    if (ask(*summary, [&](Walk& walk) { return walk.reads(input); }))
      readers.push_back(summary.get());
  evaluate(readers);
  return !readers.empty();
}

}  // namespace sinter::graph
