// Deciding where a VectorLoop is cut into passes.
#include <algorithm>
#include <numeric>
#include <utility>

#include "jit/passes/nest.hpp"
#include "jit/passes/passes.hpp"

namespace sinter::jit {
namespace {

// A pass is worth its loads and stores if it has about this many instructions.
constexpr int kMinPassCost = 20;
constexpr int kLongFunctionCost = 10;
// What a cut right after a division is worth, in values that cross it.
constexpr int kDividerBonus = 2;
// In lanes. A chain's arrays stay in L1; a row is read for about a page.
constexpr int kChainBlock = 256;
constexpr int kRowBlock = 1024;

// Whether each iteration of `loop`, or of a Loop inside it, reads or writes another row. Scratch is
// in the cache, and can be read in any order.
bool walks_down_rows(const Program& program, Id loop, Id vector_loop) {
  return std::ranges::any_of(held_by(program, loop), [&](Id id) {
    const Instruction& in = program.code[id];
    if (in.prim == Prim::Loop) return walks_down_rows(program, id, vector_loop);
    return is_access(in) && program.operands[in.slot].role != Operand::Role::Scratch &&
           is_dense(stride_along(program, in, vector_loop)) &&
           stride_along(program, in, loop) == kernel::kAnyStride;
  });
}

void find_lifted(const Program& program, Id loop, Id vector_loop, std::vector<Id>& lifted) {
  for (const Id inner : held_by(program, loop, Prim::Loop)) {
    if (!walks_down_rows(program, inner, vector_loop)) continue;
    // The innermost of several Loops is a short run, whose totals are better off in registers.
    if (loop != vector_loop && held_by(program, inner, Prim::Loop).empty()) continue;
    lifted.push_back(inner);
    find_lifted(program, inner, vector_loop, lifted);
  }
}

// For each place in the loop's body, how many values would have to cross a cut before it. A Load
// does not count, as it can be repeated.
std::vector<int> count_crossings(const Program& program, Id loop) {
  const Id end = end_of(program, loop);
  std::vector<Id> last_use(end);
  for (Id id = loop + 1; id < end; ++id)
    for (const Id used : {program.code[id].a, program.code[id].b, program.code[id].c})
      if (used > loop) last_use[used] = id;
  std::vector<int> crossings(end + 1);
  for (Id id = loop + 1; id < end; ++id) {
    if (!last_use[id] || program.code[id].prim == Prim::Load) continue;
    ++crossings[id + 1];
    --crossings[last_use[id] + 1];
  }
  std::partial_sum(crossings.begin(), crossings.end(), crossings.begin());
  return crossings;
}

// Between two long functions, at the place that the fewest values cross. A division is best last in
// its pass: with nothing waiting for it, the divider works during the next chunk.
std::vector<Id> find_chain_cuts(const Program& program, Id loop) {
  std::vector<int> crossings = count_crossings(program, loop);
  for (const Id id : held_by(program, loop))
    if (uses_divider(program.code[id])) crossings[id + 1] -= kDividerBonus;
  const auto cost = [&](Id id) { return program.code[id].varying ? cost_of(program.code[id]) : 0; };
  const std::vector<Id> body = held_by(program, loop);
  int left = 0, done = 0;
  for (const Id id : body) left += cost(id);
  std::vector<Id> cuts;
  Id best = kNone;
  int since_best = 0;
  for (const Id id : body) {
    if (done >= kMinPassCost && left >= kMinPassCost &&
        (best == kNone || crossings[id] < crossings[best])) {
      best = id;
      since_best = 0;
    }
    if (best != kNone && program.code[id].prim == Prim::Call && cost(id) >= kLongFunctionCost) {
      cuts.push_back(std::exchange(best, kNone));
      done = since_best;
    }
    done += cost(id);
    since_best += cost(id);
    left -= cost(id);
  }
  return cuts;
}

// Scalars are computed between the passes, so none may come out of a Loop that stays inside one.
// And the lanes' accumulators would not last from block to block.
bool can_be_cut(const Program& program, Id loop, const Cuts& cuts) {
  if (!held_by(program, loop, Prim::Accumulate).empty()) return false;
  for (Id id = loop + 1, end = end_of(program, loop); id < end; ++id) {
    const Instruction& in = program.code[id];
    if (in.prim != Prim::Loop) continue;
    if (in.slot == program.code[loop].slot) return false;
    if (std::ranges::count(cuts.lifted, id)) continue;
    for (const Id accumulate : held_by(program, id, Prim::Accumulate))
      if (!program.code[accumulate].varying) return false;
  }
  return true;
}

}  // namespace

Cuts choose_cuts(const Program& program, Id loop) {
  Cuts cuts;
  find_lifted(program, loop, loop, cuts.lifted);
  if (held_by(program, loop, Prim::Loop).empty()) cuts.before = find_chain_cuts(program, loop);
  if (!can_be_cut(program, loop, cuts)) return {};
  if (!cuts.before.empty()) cuts.block = kChainBlock;
  if (!cuts.lifted.empty()) cuts.block = kRowBlock;
  return cuts;
}

}  // namespace sinter::jit
