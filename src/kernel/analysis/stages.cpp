#include "kernel/analysis/stages.hpp"

#include <algorithm>
#include <map>

namespace sinter::kernel {
namespace {

// For each operand that is stored to, the first stage that does so.
std::map<int, int> find_writers(const IndexedProgram& program, const Stages& stages) {
  std::map<int, int> writers;
  for (Id id = stages.starts.front(); id < stages.starts.back(); ++id)
    if (program.code[id].prim == Prim::Store)
      writers.emplace(program.code[id].slot, stages.stage_of(id));
  return writers;
}

bool has_memory_for_each_row(const Operand& operand) {
  return operand.role == Operand::Role::Output && operand.strides[0] != 0;
}

// Shared memory holds one row, so only the stage right after its writer can read it.
std::optional<Stages> ordered_for_shared_memory(const IndexedProgram& program, Stages stages) {
  const std::map<int, int> writers = find_writers(program, stages);
  for (Id id = stages.starts.front(); id < stages.starts.back(); ++id) {
    const Instruction& in = program.code[id];
    if (!is_access(in) || !writers.contains(in.slot)) continue;
    const int delay = stages.stage_of(id) - writers.at(in.slot);
    if (delay == 0 || has_memory_for_each_row(program.operands[in.slot])) continue;
    if (delay != 1 || in.prim == Prim::Store) return std::nullopt;
    stages.last_runs_first = true;
  }
  return stages;
}

}  // namespace

int Stages::stage_of(Id id) const {
  return static_cast<int>(std::ranges::upper_bound(starts, id) - starts.begin()) - 1;
}

std::optional<Stages> find_stages(const IndexedProgram& program, Id loop) {
  if (program.holder_of(loop) != kNone || program.code[loop].c != kNone ||
      !program.held_by(loop, Prim::Accumulate).empty() ||
      !program.held_by(loop, Prim::Variable).empty())
    return std::nullopt;
  Stages stages;
  for (const Id id : program.held_by(loop))
    if (is_loop(program.code[id])) stages.starts.push_back(stages.starts.empty() ? loop + 1 : id);
  stages.starts.push_back(program.end_of(loop));
  if (stages.count() < 2) return std::nullopt;
  return ordered_for_shared_memory(program, std::move(stages));
}

}  // namespace sinter::kernel
