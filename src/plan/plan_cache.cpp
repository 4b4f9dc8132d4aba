#include "plan/plan_cache.hpp"

#include <bit>
#include <cstring>

#include "native/bundles.hpp"
#include "support/check.hpp"
#include "support/per_thread.hpp"
#include "support/recent.hpp"

namespace sinter::plan {
namespace {

static_assert(std::has_unique_object_representations_v<Node> &&
              std::has_unique_object_representations_v<Step> &&
              std::has_unique_object_representations_v<Read>);

template <class T>
uint64_t hash_of(const std::vector<T>& items, uint64_t hash) {
  const auto* bytes = reinterpret_cast<const char*>(items.data());
  for (size_t at = 0; at < items.size() * sizeof(T); at += sizeof hash) {
    uint64_t word;
    std::memcpy(&word, bytes + at, sizeof word);
    hash = mix(hash, word);
  }
  return hash;
}

template <class T>
bool same_bytes(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

// What else a plan depends on.
struct Setting {
  int bundles;
  bool basic;
  bool operator==(const Setting&) const = default;
};

struct Entry {
  Setting setting;
  Problem problem;
  std::vector<LayoutRef> layouts;  // or another layout could come to have one of their addresses
  std::shared_ptr<const Plan> plan;
};

[[gnu::noinline]] std::unique_ptr<Entry> make_entry(const Problem& problem, Setting setting) {
  auto plan = std::make_shared<const Plan>(make_plan(problem, setting.basic));
  auto entry = std::make_unique<Entry>(Entry{setting, problem, {}, std::move(plan)});
  for (const Node& node : problem.nodes) entry->layouts.emplace_back(node.layout);
  for (const Read& read : problem.reads) entry->layouts.emplace_back(read.layout);
  return entry;
}

}  // namespace

const std::shared_ptr<const Plan>& plan_for(const Problem& problem) {
  auto& recent = PerThread<Recent<Entry, 512>>::mine();
  const uint64_t hash = hash_of(problem.reads, hash_of(problem.steps, hash_of(problem.nodes, 0)));
  const Setting setting{native::bundle_count(), only_basic_forms};
  const Entry* found = recent.find(hash, [&](const Entry& entry) {
    return entry.setting == setting && same_bytes(entry.problem.nodes, problem.nodes) &&
           same_bytes(entry.problem.steps, problem.steps) &&
           same_bytes(entry.problem.reads, problem.reads);
  });
  if (found) return found->plan;
  const auto plan_anew = [&] { return make_entry(problem, setting); };
  return recent.insert(hash, allocating("evaluate", plan_anew)).plan;
}

}  // namespace sinter::plan
