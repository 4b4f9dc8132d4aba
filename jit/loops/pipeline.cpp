#include "jit/loops/pipeline.hpp"

#include <algorithm>
#include <cstddef>
#include <map>

#include "jit/llvm/control.hpp"
#include "jit/llvm/operators.hpp"
#include "jit/memory/operands.hpp"
#include "jit/passes/nest.hpp"

namespace sinter::jit {
namespace {

// Longer rows would push each other out of the cache, and have little to gain.
constexpr int kMaxOverlappedLanes = 2048;

// A scalar of the rows that are under way; entry k is that of the row k stages further on.
using History = std::vector<Variable>;

}  // namespace

// A stage is an inner loop and the scalars that follow it.
Pipeline::Pipeline(const Program& program, Id loop) : program_(program), loop_(loop) {
  const Id end = end_of(program, loop);
  if (end + 1 != std::ssize(program.code) || program.code[loop].c != kNone ||
      !held_by(program, loop, Prim::Accumulate).empty())
    return;
  for (const Id id : held_by(program, loop))
    if (is_loop(program.code[id])) starts_.push_back(starts_.empty() ? loop + 1 : id);
  starts_.push_back(end);
  if (is_possible() && !allow_for_shared_memory()) starts_.clear();
}

int Pipeline::stage_of(Id id) const {
  return static_cast<int>(std::ranges::upper_bound(starts_, id) - starts_.begin()) - 1;
}

// Memory that all rows share can carry a row from one stage to the next, if the next runs first.
bool Pipeline::allow_for_shared_memory() {
  std::map<int, int> writers;
  for (Id id = loop_; id < starts_.back(); ++id)
    if (program_.code[id].prim == Prim::Store)
      writers.emplace(program_.code[id].slot, stage_of(id));
  for (Id id = loop_; id < starts_.back(); ++id) {
    const Instruction& in = program_.code[id];
    if (!is_access(in) || !writers.contains(in.slot)) continue;
    const Operand& operand = program_.operands[in.slot];
    const int delay = stage_of(id) - writers[in.slot];
    if (delay == 0 || (operand.role == Operand::Role::Output && operand.strides[0] != 0)) continue;
    if (delay != 1 || in.prim == Prim::Store) return false;
    last_stage_first_ = true;
  }
  return true;
}

Value Pipeline::rows_at_once(Emitter& emitter, const Value& rows) const {
  Value longest = integer(emitter, 0);
  for (const Instruction& in : program_.code)
    if (in.prim == Prim::VectorLoop)
      longest = max(longest, call_entry(emitter, offsetof(kernel::Call, extents), in.slot));
  return select(longest <= kMaxOverlappedLanes, rows, 1);
}

void Pipeline::emit(Emitter& emitter, std::vector<Value>& values, const StageWriter& write) const {
  std::map<Id, History> histories;
  for (Id id = loop_ + 1; id < starts_.back(); ++id) {
    const Instruction& in = program_.code[id];
    for (const Id used : {in.a, in.b, in.c})
      while (used > loop_ && stage_of(used) < stage_of(id) &&
             std::ssize(histories[used]) <= stage_of(id) - stage_of(used))
        histories[used].push_back(emitter.variable(emitter.constant(program_.code[used].type, 0)));
  }
  const auto run_stage = [&](int stage, const Value& row) {
    for (const auto& [id, history] : histories)
      if (const int age = stage - stage_of(id); age > 0 && age < std::ssize(history))
        values[id] = emitter.read(history[age]);
    write(row, starts_[stage], starts_[stage + 1]);
    for (const auto& [id, history] : histories)
      if (stage_of(id) == stage) emitter.write(history[0], values[id]);
  };

  const Value rows = values[program_.code[loop_].b], group = rows_at_once(emitter, rows);
  count_up(integer(emitter, 0), rows, group, [&](const Value& first) {
    const Value end = first + group;
    count_up(first, end + (stage_count() - 1), integer(emitter, 1), [&](const Value& trip) {
      for (int k = 0; k < stage_count(); ++k) {
        const int stage = last_stage_first_ ? stage_count() - 1 - k : k;
        const Value row = trip - stage;
        when(bits_of(row - first) < bits_of(group), Odds::Usual, [&] { run_stage(stage, row); });
      }
      for (const auto& [id, history] : histories)
        for (size_t age = history.size() - 1; age > 0; --age)
          emitter.write(history[age], emitter.read(history[age - 1]));
    });
  });
}

}  // namespace sinter::jit
