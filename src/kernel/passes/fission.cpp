#include "kernel/passes/fission.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernel/analysis/uses.hpp"
#include "support/tuning.hpp"

namespace sinter::kernel {
namespace {

int vector_cost(const Instruction& in) { return in.varying ? cost_of(in) : 0; }

bool is_long_function(const Instruction& in) {
  return in.prim == Prim::Call && vector_cost(in) >= tuning::kLongFunctionCost;
}

// For each place in the loop's body, the price of a split before it: the values that would cross.
// A Load does not count, as it can be repeated. A division is best last in its fragment: with
// nothing waiting for it, the divider works during the next chunk.
std::vector<int> price_splits(const IndexedProgram& program, Id loop) {
  const std::vector<Id> body = program.held_by(loop), last_uses = find_last_uses(program);
  std::vector<int> prices(program.code.size());
  for (const Id id : body) {
    if (program.code[id].prim == Prim::Load) continue;
    ++prices[id + 1];
    --prices[last_uses[id] + 1];
  }
  std::partial_sum(prices.begin(), prices.end(), prices.begin());
  for (const Id id : body)
    if (uses_divider(program.code[id])) prices[id + 1] -= tuning::kSplitAfterDivisionBonus;
  return prices;
}

// Before each long function, the cheapest place that leaves enough work on both sides.
std::vector<Id> find_places(const IndexedProgram& program, Id loop) {
  const std::vector<int> prices = price_splits(program, loop);
  const std::vector<Id> body = program.held_by(loop);
  int left = 0, done = 0, since_best = 0;
  for (const Id id : body) left += vector_cost(program.code[id]);
  std::vector<Id> places;
  Id best = kNone;
  for (const Id id : body) {
    const bool pays = std::min(done, left) >= tuning::kMinFissionFragmentCost;
    if (pays && (best == kNone || prices[id] < prices[best])) {
      best = id;
      since_best = 0;
    }
    if (best != kNone && is_long_function(program.code[id])) {
      places.push_back(std::exchange(best, kNone));
      done = since_best;
    }
    const int cost = vector_cost(program.code[id]);
    done += cost;
    since_best += cost;
    left -= cost;
  }
  return places;
}

}  // namespace

Split choose_fission(const IndexedProgram& program, Id loop) {
  if (!program.held_by(loop, Prim::Loop).empty() || !can_split(program, loop, {})) return {};
  return {.before = find_places(program, loop)};
}

}  // namespace sinter::kernel
