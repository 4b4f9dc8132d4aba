#include "jit/loops/chunk_shape.hpp"

#include <algorithm>

#include "jit/vector/accumulator.hpp"
#include "kernel/analysis/strides.hpp"
#include "kernel/analysis/uses.hpp"
#include "support/tuning.hpp"

namespace sinter::jit {
namespace {

class Body {
 public:
  Body(const IndexedProgram& program, Id loop, Target target)
      : program_(program), first_(loop + 1), end_(program.end_of(loop)), target_(target) {}

  // Elements of 4 bytes fill a register if there are any, and wider ones then take two.
  int lanes() const {
    int widest = 1;
    for (Id id = first_; id < end_; ++id) {
      const Instruction& in = at(id);
      if (!in.varying && in.prim != Prim::Accumulate) continue;
      const bool divides = in.prim == Prim::Div || in.prim == Prim::FloorDiv;
      if (size_of(in.type) == 4 || (divides && size_of(in.type) < 4) || is_bounds_check(in))
        return target_.vector_bytes() / 4;
      const bool has_longs = uses(in, first_ - 1);
      widest = std::max(widest, has_longs ? 8 : size_of(in.type));
    }
    return target_.vector_bytes() / widest;
  }

  // The most registers that one part's values need at once.
  int pressure(int lanes) const {
    std::vector<int> change(end_ - first_ + 1);
    const std::vector<Id> last = find_last_uses(program_);
    for (Id id = first_; id < end_; ++id) {
      if (!at(id).varying || last[id] >= end_) continue;
      change[id - first_] += registers(at(id).type, lanes);
      change[last[id] - first_] -= registers(at(id).type, lanes);
    }
    int live = 0, most = 1;
    for (Id id = first_; id < end_; ++id) {
      live += change[id - first_];
      const bool calls = at(id).prim == Prim::Call && at(id).varying;
      const int extra =
          calls ? (tuning::kFunctionTemporaries - 1) * registers(at(id).type, lanes) : 0;
      most = std::max(most, live + extra);
    }
    return most;
  }

  int instructions(int lanes) const {
    int count = 0;
    for (Id id = first_; id < end_; ++id)
      if (at(id).varying) count += instructions(at(id), lanes);
    return count;
  }

  bool has_functions() const {
    for (Id id = first_; id < end_; ++id)
      if (at(id).varying && at(id).prim == Prim::Call) return true;
    return false;
  }

 private:
  const Instruction& at(Id id) const { return program_.code[id]; }

  // It compares in 32 bits (rules/short_positions.cpp).
  bool is_bounds_check(const Instruction& in) const {
    return in.prim == Prim::Lt && at(in.a).prim == Prim::Bitcast &&
           at(at(in.a).a).prim == Prim::Position;
  }

  int registers(Type type, int lanes) const {
    if (type == Type::Bool && target_.is_avx512()) return 0;
    return std::max(1, lanes / target_.lanes_of(type));
  }

  int instructions(const Instruction& in, int lanes) const {
    if (is_access(in)) {
      const kernel::Stride stride = stride_along(program_, in, first_ - 1);
      const bool looks_up = in.a != kNone && at(in.a).varying;
      if (looks_up || stride == kernel::kAnyStride || stride < -1) return 2 * lanes;
      return 3 * kernel::channel_count(stride) - 2;
    }
    const bool emulates = !target_.has_fma() && (in.prim == Prim::Fma || in.prim == Prim::Call);
    return cost_of(in) * std::max(1, registers(in.type, lanes)) *
           (emulates ? tuning::kEmulatedFmaFactor : 1);
  }

  const IndexedProgram& program_;
  Id first_, end_;
  Target target_;
};

}  // namespace

bool holds_recurrence(const IndexedProgram& program, Id loop) {
  for (Id id = loop + 1; id < program.end_of(loop); ++id)
    if (program.code[id].prim == Prim::Assign && program.holder_of(id) != loop) return true;
  return false;
}

Shape choose_chunk_shape(const IndexedProgram& program, Id loop, Target target) {
  const Body body(program, loop, target);
  const int few_lanes = few_lanes_of(program.code[loop]);
  const int lanes = few_lanes ? std::min(body.lanes(), few_lanes) : body.lanes();
  // Each step of a recurrence waits for the one before, which takes longer than any spill.
  const int pressure = holds_recurrence(program, loop) ? 0 : body.pressure(lanes);
  const int instructions = body.instructions(lanes);
  const int room = target.vector_registers() * tuning::kRegisterBudgetPercent / 100;
  int parts = tuning::kInterleavedVectors;
  const auto is_sum = [&](Id id) { return is_ordered(program.code[id]); };
  if (instructions <= tuning::kMaxPlainSumInstructions &&
      std::ranges::any_of(program.held_by(loop, Prim::Accumulate), is_sum))
    parts = std::clamp(kernel::kAccumulators / lanes, 1, parts);
  const int most =
      body.has_functions() ? tuning::kMaxMainLoopWithFunctions : tuning::kMaxMainLoopInstructions;
  while (parts > 1 && (parts * pressure > room || parts * instructions > most)) parts /= 2;
  return {lanes, few_lanes ? std::min(parts, few_lanes / lanes) : parts};
}

}  // namespace sinter::jit
