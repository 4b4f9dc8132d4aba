// There are two caches. The first finds a problem by its bytes, at once. The second finds its
// family, in which a plan for nearby sizes may serve.
#include "fuse/plan_cache.hpp"

#include <array>
#include <cstring>

#include "fuse/family.hpp"
#include "fuse/misses.hpp"
#include "fuse/recording.hpp"
#include "fuse/worth.hpp"
#include "os/per_thread.hpp"
#include "problem/owned.hpp"
#include "profile/span.hpp"
#include "support/check.hpp"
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

struct Exact {
  problem::Owned owned;  // or another layout could come to have the address of one of its own
  std::shared_ptr<const Plan> plan;
};

struct Kin {
  Family family;
  double forgone = 0;  // what planning would have gained since the last plan, in nanoseconds
  int64_t exact_entries = 0;
};

class Cache {
 public:
  FoundPlan plan_for(const Problem& problem, bool may_decline) {
    const uint64_t hash = hash_of(problem.reads, hash_of(problem.steps, hash_of(problem.nodes, 0)));
    const Exact* found = exact_.find(hash, [&](const Exact& entry) {
      return same_bytes(entry.owned.problem.nodes, problem.nodes) &&
             same_bytes(entry.owned.problem.steps, problem.steps) &&
             same_bytes(entry.owned.problem.reads, problem.reads);
    });
    if (found) {
      account_.note_reuse(problem);
      return {found->plan.get(), &found->plan};
    }
    return allocating("evaluate", [&] { return from_family(problem, hash, may_decline); });
  }

 private:
  // A family's first few sizes get entries of their own, and then only those that come again soon.
  static constexpr int64_t kFirstSizes = 32;

  [[gnu::noinline]] FoundPlan from_family(const Problem& problem, uint64_t hash, bool may_decline) {
    parts_.take_from(problem);
    Kin& kin = kin_of_parts();
    const std::shared_ptr<Plan>* plan = kin.family.fitted(problem, parts_);
    if (!plan && may_decline && !account_.is_worth_planning(problem, kin.forgone)) return {};
    // A recording must have each problem that needs a kernel of its own in some run.
    if (!plan || is_recording()) plan = &plan_anew(problem, kin);
    if (kin.exact_entries >= kFirstSizes && !has_come_lately()) return {plan->get(), nullptr};

    ++kin.exact_entries;
    auto own = kin.family.varies() ? std::make_shared<const Plan>(**plan) : *plan;
    const Exact& entry =
        exact_.insert(hash, std::make_unique<Exact>(Exact{owned_copy(problem), std::move(own)}));
    return {entry.plan.get(), &entry.plan};
  }

  Kin& kin_of_parts() {
    const uint64_t hash = hash_of(parts_.structure, 0);
    Kin* found = kin_.find(hash, [&](const Kin& kin) { return kin.family.includes(parts_); });
    return found ? *found : kin_.insert(hash, std::make_unique<Kin>(Kin{Family(parts_)}));
  }

  const std::shared_ptr<Plan>& plan_anew(const Problem& problem, Kin& kin) {
    const profile::Span span("planning");
    count(Counter::PlansMade);
    kin.forgone = 0;
    const std::shared_ptr<Plan>& plan = kin.family.add(problem, parts_);
    record(problem, *plan);
    explain_misses_by(problem, *plan);
    return plan;
  }

  bool has_come_lately() {
    const uint64_t hash = hash_of(parts_.numbers, parts_.structure.size()) * 0x9e3779b97f4a7c15;
    return std::exchange(lately_[(hash >> 32) % lately_.size()], hash) == hash;
  }

  Recent<Exact, 512> exact_;
  Recent<Kin, 512> kin_;
  std::array<uint64_t, 128> lately_{};
  Parts parts_;
  PlanningAccount account_;
};

}  // namespace

FoundPlan plan_for(const Problem& problem, bool may_decline) {
  return os::PerThread<Cache>::mine().plan_for(problem, may_decline);
}

}  // namespace sinter::fuse
