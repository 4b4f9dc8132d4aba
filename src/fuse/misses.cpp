// The size that decided a miss is found by trying: take a bundled problem of the same structure,
// put its sizes back one by one, and see which of them makes the plan a bundled one.
#include "fuse/misses.hpp"

#include <algorithm>
#include <map>

#include "fuse/plan_kernels.hpp"
#include "native/bundles.hpp"
#include "problem/resize.hpp"
#include "problem/serialize.hpp"
#include "problem/summary.hpp"
#include "support/format.hpp"

namespace sinter::fuse {
namespace {

using problem::listed;
using problem::Problem;
using problem::Symbol;

// These keep the search to milliseconds.
constexpr size_t kMostRelatives = 4, kMostTries = 16;

bool is_bundled(const Problem& problem) {
  return std::ranges::all_of(kernels_of(make_plan(problem)), &native::Kernel::is_bundled);
}

// The problem that missed, beside a bundled one of the same structure.
class Comparison {
 public:
  Comparison(const Problem& missed, const problem::Resizer& resizer, problem::Owned recorded)
      : resizer_(&resizer), layouts_(layouts_of(missed)), recorded_(std::move(recorded)) {
    for (const Symbol& symbol : resizer.symbols())
      if (recorded_size(symbol) != symbol.size) differing_.push_back(symbol);
  }

  size_t distance() const { return differing_.size(); }

  /// One size alone, or else all that have changed in the same way, as the sides of a square do.
  std::optional<std::string> deciding_size() const {
    std::vector<std::vector<Symbol>> tries;
    std::map<std::pair<int64_t, int64_t>, std::vector<Symbol>> alike;
    for (const Symbol& symbol : differing_) {
      tries.push_back({symbol});
      alike[{symbol.size, recorded_size(symbol)}].push_back(symbol);
    }
    for (const auto& [change, symbols] : alike)
      if (symbols.size() > 1) tries.push_back(symbols);
    tries.resize(std::min(tries.size(), kMostTries));
    const auto found = std::ranges::find_if(tries, [&](const auto& s) { return decides(s); });
    if (found == tries.end()) return std::nullopt;
    return format("the size that decided is {}", described(found->front()));
  }

  /// For when no one size decides.
  std::string differences() const {
    if (!is_bundled(recorded_.problem))
      return "it was recorded, but the bundle has no code for this release's plan on this CPU";
    std::vector<std::string> items;
    for (const Symbol& symbol : differing_) items.push_back(described(symbol));
    if (!items.empty()) return format("no size decided alone; these differ: {}", listed(items));
    for (size_t i = 0; i < layouts_.size(); ++i)
      if (const Layout &now = *layouts_[i], &then = *recorded_.layouts[i];
          now.strides != then.strides)
        items.push_back(format("{} for {} (recorded as {})", now.strides, now.sizes, then.strides));
    return items.empty() ? "a view differs from the recorded one"
                         : format("the strides decided: {}", listed(items));
  }

 private:
  int64_t recorded_size(const Symbol& symbol) const {
    return recorded_.layouts[symbol.layout]->sizes[symbol.dim];
  }

  std::string described(const Symbol& symbol) const {
    return format("{} in dimension {} of {} (recorded as {})", symbol.size, symbol.dim,
                  layouts_[symbol.layout]->sizes, recorded_size(symbol));
  }

  bool decides(const std::vector<Symbol>& symbols) const {
    std::vector<problem::Assignment> changes;
    for (const Symbol& symbol : symbols)
      changes.push_back({symbol.variable, recorded_size(symbol)});
    const std::optional<problem::Owned> variant = resizer_->resized(changes);
    return variant && is_bundled(variant->problem);
  }

  const problem::Resizer* resizer_;
  std::vector<const Layout*> layouts_;
  problem::Owned recorded_;
  std::vector<Symbol> differing_;
};

std::string cause_of(const Problem& problem, ByteSpan structure) {
  const problem::Resizer resizer(problem);
  std::vector<Comparison> relatives;
  for (const ByteSpan bundled : native::bundled_problems())
    if (std::ranges::equal(problem::structure_of(bundled), structure))
      relatives.emplace_back(problem, resizer, problem::deserialize(bundled));
  if (relatives.empty()) return "no bundle holds these ops on these dtypes and ranks, at any size";
  std::ranges::sort(relatives, {}, &Comparison::distance);
  for (size_t i = 0; i < std::min(relatives.size(), kMostRelatives); ++i)
    if (const auto cause = relatives[i].deciding_size()) return *cause;
  return relatives.front().differences();
}

// A miss must not become an error because a bundle holds a problem that cannot be read.
std::string reason_for(ByteSpan serialized) {
  std::string subject = "a problem";
  try {
    const problem::Owned missed = problem::deserialize(serialized);
    subject = to_text(summary_of(missed.problem));
    return format("{}: {}", subject, cause_of(missed.problem, problem::structure_of(serialized)));
  } catch (const Error& error) {
    return format("{}: the cause is unknown, as {}", subject, error.what());
  }
}

}  // namespace

void explain_misses_by(const Problem& problem, const Plan& plan) {
  for (const auto& kernel : kernels_of(plan))
    if (!kernel->has_explainer())
      kernel->set_explainer([serialized = serialize(problem)] { return reason_for(serialized); });
}

}  // namespace sinter::fuse
