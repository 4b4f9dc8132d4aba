#include "kernel/passes/optimize.hpp"

#include <optional>

#include "kernel/passes/fission.hpp"
#include "kernel/passes/interchange.hpp"
#include "kernel/passes/simplify.hpp"
#include "kernel/passes/strip_mining.hpp"
#include "support/tuning.hpp"

namespace sinter::kernel {
namespace {

struct Restructuring {
  Split (*choose)(const IndexedProgram&, Id loop);
  int strip_lanes;
};

constexpr Restructuring kRestructurings[] = {{choose_interchange, tuning::kInterchangeStripLanes},
                                             {choose_fission, tuning::kFissionStripLanes}};

bool locals_fit(const OptimizedProgram& optimized) {
  const auto& [program, lengths] = optimized;
  int64_t bytes = 0;
  for (size_t slot = 0; slot < lengths.size(); ++slot)
    bytes += int64_t{lengths[slot]} * size_of(program.operands[slot].type);
  return bytes <= tuning::kMaxLocalArrayBytes && lengths.size() <= UINT16_MAX;
}

// How many arrays a split takes shows only once it is made, so shorter strips may have to be tried.
std::optional<OptimizedProgram> split_in_strips(const OptimizedProgram& source, Id loop,
                                                const Restructuring& how) {
  for (int lanes = how.strip_lanes; lanes >= tuning::kMinStripLanes; lanes /= 2) {
    const StripMined mined = strip_mine(source.program, loop, lanes);
    const Split split = how.choose(IndexedProgram(mined.program), mined.loop);
    OptimizedProgram result{split_loop(mined.program, mined.loop, split), source.local_lengths};
    result.local_lengths.resize(result.program.operands.size(), lanes);
    if (locals_fit(result)) return result;
  }
  return std::nullopt;
}

std::optional<OptimizedProgram> restructure(const OptimizedProgram& source, Id loop) {
  const IndexedProgram program(source.program);
  if (!can_strip_mine(program, loop)) return std::nullopt;
  for (const Restructuring& how : kRestructurings)
    if (!how.choose(program, loop).empty()) return split_in_strips(source, loop, how);
  return std::nullopt;
}

}  // namespace

OptimizedProgram optimize(const Program& program) {
  OptimizedProgram result{simplify(program), std::vector<int>(program.operands.size())};
  for (Id id = 0; id < std::ssize(result.program.code); ++id) {
    if (result.program.code[id].prim != Prim::VectorLoop) continue;
    std::optional<OptimizedProgram> next = restructure(result, id);
    if (!next) continue;
    // The fragments lie before the loop's End, which has moved as far as the program has grown.
    const auto growth = static_cast<Id>(next->program.code.size() - result.program.code.size());
    id = IndexedProgram(result.program).end_of(id) + growth;
    result = *std::move(next);
  }
  return result;
}

}  // namespace sinter::kernel
