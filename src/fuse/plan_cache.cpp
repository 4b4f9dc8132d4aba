#include "fuse/plan_cache.hpp"

#include <bit>
#include <cstring>

#include "fuse/misses.hpp"
#include "fuse/recording.hpp"
#include "problem/owned.hpp"
#include "support/check.hpp"
#include "support/per_thread.hpp"
#include "support/recent.hpp"

namespace sinter::fuse {
namespace {

using problem::BareStep;
using problem::Node;
using problem::Problem;
using problem::Read;

static_assert(std::has_unique_object_representations_v<Node> &&
              std::has_unique_object_representations_v<BareStep> &&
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

struct Entry {
  problem::Owned owned;  // or another layout could come to have the address of one of its own
  std::shared_ptr<const Plan> plan;
};

[[gnu::noinline]] std::unique_ptr<Entry> make_entry(const Problem& problem) {
  auto plan = std::make_shared<const Plan>(make_plan(problem));
  record(problem, *plan);
  explain_misses_by(problem, *plan);
  return std::make_unique<Entry>(Entry{owned_copy(problem), std::move(plan)});
}

}  // namespace

const std::shared_ptr<const Plan>& plan_for(const Problem& problem) {
  auto& recent = PerThread<Recent<Entry, 512>>::mine();
  const uint64_t hash = hash_of(problem.reads, hash_of(problem.steps, hash_of(problem.nodes, 0)));
  const Entry* found = recent.find(hash, [&](const Entry& entry) {
    return same_bytes(entry.owned.problem.nodes, problem.nodes) &&
           same_bytes(entry.owned.problem.steps, problem.steps) &&
           same_bytes(entry.owned.problem.reads, problem.reads);
  });
  if (found) return found->plan;
  const auto plan_anew = [&] { return make_entry(problem); };
  return recent.insert(hash, allocating("evaluate", plan_anew)).plan;
}

}  // namespace sinter::fuse
