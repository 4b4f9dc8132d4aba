#include "jit/loops/software_pipeline.hpp"

#include <cstddef>
#include <map>

#include "jit/llvm/control.hpp"
#include "jit/llvm/operators.hpp"
#include "jit/memory/operands.hpp"
#include "support/tuning.hpp"

namespace sinter::jit {
namespace {

using kernel::Stages;

// The scalars that one stage makes and a later one uses, for all the rows that are under way.
class CarriedScalars {
 public:
  CarriedScalars(Emitter& emitter, const IndexedProgram& program, const Stages& stages)
      : emitter_(emitter), stages_(stages) {
    for (Id id = stages.starts.front(); id < stages.starts.back(); ++id) {
      const Instruction& in = program.code[id];
      for (const Id used : {in.a, in.b, in.c})
        if (used >= stages.starts.front())
          keep(used, program.code[used].type, stages.stage_of(id) - stages.stage_of(used));
    }
  }

  void read_before(int stage, std::vector<Value>& values) const {
    for (const auto& [id, history] : histories_)
      if (const int age = stage - stages_.stage_of(id); age > 0 && age < std::ssize(history))
        values[id] = emitter_.read(history[age]);
  }

  void write_after(int stage, const std::vector<Value>& values) const {
    for (const auto& [id, history] : histories_)
      if (stages_.stage_of(id) == stage) emitter_.write(history[0], values[id]);
  }

  void end_trip() const {
    for (const auto& [id, history] : histories_)
      for (size_t age = history.size() - 1; age > 0; --age)
        emitter_.write(history[age], emitter_.read(history[age - 1]));
  }

 private:
  void keep(Id id, Type type, int trips) {
    while (trips > 0 && std::ssize(histories_[id]) <= trips)
      histories_[id].push_back(emitter_.variable(emitter_.constant(type, 0)));
  }

  Emitter& emitter_;
  const Stages& stages_;
  std::map<Id, std::vector<Variable>> histories_;  // entry k is the value of k trips ago
};

Value rows_at_once(const IndexedProgram& program, const Value& rows) {
  Emitter& emitter = *rows.emitter;
  Value longest = integer(emitter, 0);
  for (const Instruction& in : program.code)
    if (in.prim == Prim::VectorLoop)
      longest = max(longest, call_entry(emitter, offsetof(kernel::Call, extents), in.slot));
  return select(longest <= tuning::kMaxPipelinedRowLanes, rows, 1);
}

}  // namespace

void emit_software_pipeline(const IndexedProgram& program, Id loop, const Stages& stages,
                            std::vector<Value>& values, const StageWriter& write) {
  const Value rows = values[program.code[loop].b];
  Emitter& emitter = *rows.emitter;
  const CarriedScalars carried(emitter, program, stages);
  const auto run_stage = [&](int stage, const Value& row) {
    carried.read_before(stage, values);
    write(row, stages.starts[stage], stages.starts[stage + 1]);
    carried.write_after(stage, values);
  };

  const Value group = rows_at_once(program, rows);
  count_up(integer(emitter, 0), rows, group, [&](const Value& first) {
    const Value end = first + group;
    count_up(first, end + (stages.count() - 1), integer(emitter, 1), [&](const Value& trip) {
      for (int k = 0; k < stages.count(); ++k) {
        const int stage = stages.last_runs_first ? stages.count() - 1 - k : k;
        const Value row = trip - stage;
        when(bits_of(row - first) < bits_of(group), Odds::Usual, [&] { run_stage(stage, row); });
      }
      carried.end_trip();
    });
  });
}

}  // namespace sinter::jit
