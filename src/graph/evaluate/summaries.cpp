#include "graph/evaluate/summaries.hpp"

#include <algorithm>
#include <vector>

#include "graph/evaluate/evaluate.hpp"
#include "graph/evaluate/walk.hpp"
#include "graph/storage/summary_list.hpp"

namespace sinter::graph {
namespace {

constexpr double kLeastShrinking = 8;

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

  const auto [oldest, is_unlisted] = list_summary(storage, input_bytes);
  const auto keeps_memory_alive = [](Walk& walk) { return walk.retained_bytes().orphaned > 0; };
  if (oldest && (is_unlisted || ask(*oldest, keeps_memory_alive))) evaluate(*oldest);
}

bool evaluate_summaries_of(const Storage& input) {
  const std::vector<Ref<Storage>> candidates = listed_summaries();
  std::vector<Storage*> readers;
  for (const Ref<Storage>& summary : candidates)
    if (ask(*summary, [&](Walk& walk) { return walk.reads(input); }))
      readers.push_back(summary.get());
  evaluate(readers);
  return !readers.empty();
}

}  // namespace sinter::graph
