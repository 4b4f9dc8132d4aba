// Deciding where a VectorLoop is cut into passes.
#include <algorithm>

#include "nest.hpp"
#include "passes.hpp"

namespace sinter::jit {
namespace {

// A pass is worth its loads and stores if it has about this many instructions.
constexpr int kMinPassCost = 15;
// In lanes. A chain's arrays stay in L1; a row is read for about a page.
constexpr int kChainBlock = 256;
constexpr int kRowBlock = 1024;
constexpr int kKeepRuns = 1;

// Whether each iteration of `loop`, or of a Loop inside it, reads or writes another row.
bool walks_down_rows(const Program& program, Id loop, Id vector_loop) {
  return std::ranges::any_of(held_by(program, loop), [&](Id id) {
    const Instruction& in = program.code[id];
    if (in.prim == Prim::Loop) return walks_down_rows(program, id, vector_loop);
    return is_access(in) && is_dense(stride_along(program, in, vector_loop)) &&
           stride_along(program, in, loop) == kernel::kAnyStride;
  });
}

void find_lifted(const Program& program, Id loop, Id vector_loop, std::vector<Id>& lifted) {
  for (const Id inner : held_by(program, loop, Prim::Loop)) {
    if (!walks_down_rows(program, inner, vector_loop)) continue;
    const bool is_short_run = loop != vector_loop && held_by(program, inner, Prim::Loop).empty();
    if (is_short_run && kKeepRuns) continue;
    lifted.push_back(inner);
    find_lifted(program, inner, vector_loop, lifted);
  }
}

std::vector<Id> find_chain_cuts(const Program& program, Id loop) {
  const std::vector<Id> body = held_by(program, loop);
  const auto cost = [&](Id id) { return program.code[id].varying ? cost_of(program.code[id]) : 0; };
  int left = 0, done = 0;
  for (const Id id : body) left += cost(id);
  std::vector<Id> cuts;
  for (const Id id : body) {
    const bool follows_call =
        program.code[id - 1].prim == Prim::Call && program.code[id - 1].varying;
    if (follows_call && done >= kMinPassCost && left >= kMinPassCost) {
      cuts.push_back(id);
      done = 0;
    }
    done += cost(id);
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

Cuts choose_cuts(const Program& program, Id loop, Target) {
  Cuts cuts;
  find_lifted(program, loop, loop, cuts.lifted);
  if (held_by(program, loop, Prim::Loop).empty()) cuts.before = find_chain_cuts(program, loop);
  if (!can_be_cut(program, loop, cuts)) return {};
  if (!cuts.before.empty()) cuts.block = kChainBlock;
  if (!cuts.lifted.empty()) cuts.block = kRowBlock;
  return cuts;
}

}  // namespace sinter::jit
