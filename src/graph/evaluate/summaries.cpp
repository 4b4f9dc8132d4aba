#include "graph/evaluate/summaries.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "graph/evaluate/evaluate.hpp"
#include "graph/evaluate/walk.hpp"
#include "graph/storage/summary_list.hpp"
#include "graph/storage/tokens.hpp"

namespace sinter::graph {
namespace {

// A summary keeps more than this many times its own size alive.
constexpr int64_t kLeastShrinking = 2;
// What summaries may keep alive in the whole process. One that a Tensor shows is seldom part of a
// larger kernel, so it is held to less: its inputs' memory is then used again while it is still in
// the cache.
constexpr int64_t kMaxOrphanedBytes = 64 << 20, kMaxOrphanedBytesIfShown = 4 << 20;
// How much a thread allocates before it looks again: more for each node that it had to visit.
constexpr int64_t kFewestBytesBetweenLooks = 1 << 20, kMostBytesBetweenLooks = 16 << 20,
                  kBytesPerVisit = 64 << 10;
// Until a thread's nodes could keep this much alive, summaries of small inputs are not listed.
constexpr int64_t kUnlistedBytes = 4 << 20;
// A full list gets rid of its oldest.
constexpr size_t kMaxSummaries = 1024, kOldest = 64;
// In a long list, one that has been looked at this often is evaluated, which keeps the looks
// linear.
constexpr size_t kLongList = 64;
constexpr int kMostLooks = 8;

using Summaries = std::vector<Ref<Storage>>;
using Storages = std::set<const Storage*>;

void add_visited(Walk& walk, Storages& visited) {
  for (int node = 0; node < walk.size(); ++node) visited.insert(walk.visit(node).storage);
}

// Those for which `is_wanted(walk, summary)` holds, but none that is `spared` or under another.
template <class IsWanted>
Summaries choose(Summaries oldest_first, Storages spared, IsWanted is_wanted) {
  const bool is_long = oldest_first.size() > kLongList;
  Summaries chosen;
  for (; !oldest_first.empty(); oldest_first.pop_back()) {
    Storage& summary = *oldest_first.back();
    if (spared.contains(&summary)) continue;
    Walk walk;
    walk.until_unblocked([&] { return walk.add(summary); });
    if (!is_wanted(walk, summary) && !(is_long && ++summary.looks > kMostLooks)) continue;
    add_visited(walk, spared);
    chosen.push_back(std::move(oldest_first.back()));
  }
  std::ranges::reverse(chosen);
  return chosen;
}

void evaluate_all(const Summaries& summaries) {
  std::vector<Storage*> roots;
  for (const Ref<Storage>& summary : summaries) roots.push_back(summary.get());
  evaluate(roots);
}

// The inputs that no Tensor shows any more, and that summaries keep alive.
class Orphans {
 public:
  /// Returns whether the walk's root keeps much more of them alive than its own size.
  bool add(Walk& walk, Storage& summary) {
    Storages own;
    int64_t own_bytes = 0;
    for (const Source& source : walk.sources())
      if (Storage& input = *source.body->storage; is_orphan(input) && own.insert(&input).second)
        own_bytes += input.bytes;
    if (own_bytes / kLeastShrinking <= summary.bytes) return false;
    const int64_t weight = is_shown(summary, 1) ? kMaxOrphanedBytes / kMaxOrphanedBytesIfShown : 1;
    for (const Storage* input : own)
      if (counted_.insert(input).second) weighted_bytes_ += weight * input->bytes;
    return true;
  }

  bool are_over_budget() const { return weighted_bytes_ > kMaxOrphanedBytes; }

 private:
  bool is_orphan(Storage& storage) {
    const auto [entry, is_new] = known_.try_emplace(&storage);
    if (is_new)
      entry->second = !storage.is_pending() && (storage.is_snapshot || !is_shown(storage, 0));
    return entry->second;
  }

  std::map<const Storage*, bool> known_;
  Storages counted_;
  int64_t weighted_bytes_ = 0;
};

// Returns how many nodes it has visited.
[[gnu::noinline]] int64_t let_orphans_go(std::span<Storage* const> roots) {
  Summaries summaries = listed_summaries(kMaxSummaries);
  if (summaries.empty()) return 0;
  Storages spared;
  {
    Walk walk;
    walk.until_unblocked(
        [&] { return std::ranges::all_of(roots, [&](Storage* root) { return walk.add(*root); }); });
    add_visited(walk, spared);
  }
  auto visits = std::ssize(spared);
  Orphans orphans;
  bool any_is_stale = false;
  const Summaries chosen =
      choose(std::move(summaries), std::move(spared), [&](Walk& walk, Storage& summary) {
        visits += walk.size();
        any_is_stale |= summary.looks >= kMostLooks;
        return orphans.add(walk, summary);
      });
  if (orphans.are_over_budget() || any_is_stale) evaluate_all(chosen);
  return visits;
}

}  // namespace

void note_summary(Storage& storage, const Node& node) {
  const Load& load = node.load;
  const bool has_large_input = load.largest_input >= kSummaryInputBytes &&
                               load.largest_input / kLeastShrinking >= storage.bytes;
  if (node.reads_exposed || node.levels ||
      (!has_large_input && bytes_under_nodes() <= kUnlistedBytes))
    return;
  const double kept_alive =
      static_cast<double>(load.inputs.count) * static_cast<double>(load.largest_input) +
      static_cast<double>(load.depth * kBytesOfANode);
  if (!has_large_input && kept_alive <= kLeastShrinking * static_cast<double>(storage.bytes))
    return;
  if (list_summary(storage) > kMaxSummaries)
    evaluate_all(choose(listed_summaries(kOldest), {}, [](Walk&, Storage&) { return true; }));
}

bool evaluate_summaries_of(const Storage& input, int64_t bytes) {
  const Summaries readers =
      choose(listed_summaries(kMaxSummaries), {}, [&](Walk& walk, const Storage& summary) {
        return summary.bytes <= bytes / kLeastShrinking && walk.reads(input);
      });
  evaluate_all(readers);
  return !readers.empty();
}

void make_room(int64_t bytes, std::span<Storage* const> roots) {
  [[gnu::tls_model("initial-exec")]] static thread_local int64_t next_look = 0;
  if (bytes < next_look - bytes_allocated()) return;
  // What the look itself evaluates must not start another.
  struct Looking {
    int64_t pause = kFewestBytesBetweenLooks;
    Looking() { next_look = INT64_MAX; }
    ~Looking() { next_look = bytes_allocated() + std::min(pause, kMostBytesBetweenLooks); }
  } looking;
  looking.pause += kBytesPerVisit * let_orphans_go(roots);
}

}  // namespace sinter::graph
