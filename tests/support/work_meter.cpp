#include "support/work_meter.hpp"

#include <algorithm>
#include <vector>

#include "kernel/analysis/loops.hpp"
#include "native/kernel.hpp"
#include "support/check.hpp"
#include "support/integers.hpp"

namespace sinter::test {
namespace {

using kernel::Id;
using kernel::Instruction;
using kernel::Prim;

WorkMeter* work_meter = nullptr;

// Follows the loops of one call, and computes nothing but their bounds.
class LoopWalk {
 public:
  LoopWalk(const kernel::Program& program, const kernel::Call& call)
      : program_(program), call_(call) {}

  double work_between(Id begin, Id end) {
    double work = 0;
    for (Id id = begin; id < end; id = program_.end_of(id) + 1)
      work += is_loop(program_.code[id]) ? work_of_loop(id) : weight_of(program_.code[id]);
    return work;
  }

 private:
  struct OpenLoop {
    Id id;
    int64_t counter;
    bool shapes_its_body = false;  // an inner loop's bounds depend on the counter
  };

  double weight_of(const Instruction& in) const {
    if (!is_access(in)) return cost_of(in);
    return in.a != kernel::kNone && program_.code[in.a].varying ? kGatherWork : kAccessWork;
  }

  double work_of_loop(Id id) {
    const Instruction& loop = program_.code[id];
    const int64_t begin = value_of(loop.a), end = value_of(loop.b);
    const int64_t step = loop.prim == Prim::VectorLoop ? kCountedLanes
                         : loop.c == kernel::kNone     ? 1
                                                       : value_of(loop.c);
    const auto trip = [&] { return cost_of(loop) + work_between(id + 1, program_.end_of(id)); };
    open_.push_back({id, begin});
    double work = trip();
    if (open_.back().shapes_its_body)
      while ((open_.back().counter += step) < end) work += trip();
    else
      work *= static_cast<double>(std::max<int64_t>(ceil_div(end - begin, step), 1));
    open_.pop_back();
    return work;
  }

  static int64_t counter_of(OpenLoop& loop) {
    loop.shapes_its_body = true;
    return loop.counter;
  }

  int64_t position_of(int operand) {
    auto position = static_cast<int64_t>(call_.bases[operand]);
    for (OpenLoop& loop : open_) {
      const int axis = program_.code[loop.id].slot;
      if (axis == kernel::kNoAxis) continue;
      if (const int64_t stride = call_.strides[operand * program_.axis_count + axis])
        position += stride * counter_of(loop);
    }
    return position;
  }

  int64_t value_of(Id id) {
    const Instruction& in = program_.code[id];
    switch (in.prim) {
      case Prim::Constant: return static_cast<int64_t>(in.immediate);
      case Prim::Scalar: return static_cast<int64_t>(call_.scalars[in.immediate]);
      case Prim::Extent: return call_.extents[in.slot];
      case Prim::Position: return position_of(in.slot);
      case Prim::Loop: return counter_of(*std::ranges::find(open_, id, &OpenLoop::id));
      case Prim::Add: return value_of(in.a) + value_of(in.b);
      case Prim::Sub: return value_of(in.a) - value_of(in.b);
      case Prim::Mul: return value_of(in.a) * value_of(in.b);
      case Prim::Min: return std::min(value_of(in.a), value_of(in.b));
      case Prim::Max: return std::max(value_of(in.a), value_of(in.b));
      default: fail<InternalError>("work_of: a loop's bound depends on {}", name_of(in.prim));
    }
  }

  const kernel::IndexedProgram program_;
  const kernel::Call& call_;
  std::vector<OpenLoop> open_;
};

}  // namespace

double work_of(const kernel::Program& program, const kernel::Call& call) {
  return kCallWork + LoopWalk(program, call).work_between(0, static_cast<Id>(program.code.size()));
}

WorkMeter::WorkMeter(double limit) : limit_(limit) {
  work_meter = this;
  native::interpreter_substitute = interpret;
}

WorkMeter::~WorkMeter() { native::interpreter_substitute = nullptr; }

uint64_t WorkMeter::interpret(const kernel::Program& program, const kernel::Call& call) {
  work_meter->work_ += work_of(program, call);
  if (work_meter->work_ > work_meter->limit_) throw Exhausted();
  return work_meter->routine_for(program).run(call);
}

// A kernel that was evicted may have left its address to another.
const interpreter::Routine& WorkMeter::routine_for(const kernel::Program& program) {
  Lowered& lowered = lowered_[&program];
  if (lowered.program != program)
    lowered = {program, std::make_unique<interpreter::Routine>(program, active_isa())};
  return *lowered.routine;
}

}  // namespace sinter::test
