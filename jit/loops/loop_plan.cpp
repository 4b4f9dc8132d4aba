#include "jit/loops/loop_plan.hpp"

#include <algorithm>

#include "jit/passes/nest.hpp"
#include "jit/vector/accumulator.hpp"

namespace sinter::jit {
namespace {

// Compile time grows with the main loop's instructions.
constexpr int kInstructionBudget = 640;
// The values that a math function holds at once, its argument among them.
constexpr int kFunctionTemporaries = 4;
// Four parts keep two or more arithmetic units with a latency of four nearly busy.
constexpr int kUsualParts = 4;
constexpr int kPlainSum = 6;  // instructions

class Body {
 public:
  Body(const Program& program, Id loop, Target target)
      : program_(program), first_(loop + 1), end_(end_of(program, loop)), target_(target) {}

  // Elements of 4 bytes fill a register if there are any, and wider ones then take two.
  int lanes() const {
    int widest = 1;
    for (Id id = first_; id < end_; ++id) {
      const Instruction& in = at(id);
      if (!in.varying && in.prim != Prim::Accumulate) continue;
      if (size_of(in.type) == 4 || (in.prim == Prim::Div && size_of(in.type) < 4))
        return target_.vector_bytes() / 4;
      const bool has_longs = uses(in, first_ - 1);
      widest = std::max(widest, has_longs ? 8 : size_of(in.type));
    }
    return target_.vector_bytes() / widest;
  }

  // The most registers that one part's values need at once.
  int pressure(int lanes) const {
    std::vector<int> change(end_ - first_ + 1);
    const std::vector<Id> last = last_uses();
    for (Id id = first_; id < end_; ++id) {
      if (!at(id).varying || last[id - first_] == id) continue;
      change[id - first_] += registers(at(id).type, lanes);
      change[last[id - first_] - first_] -= registers(at(id).type, lanes);
    }
    int live = 0, most = 1;
    for (Id id = first_; id < end_; ++id) {
      live += change[id - first_];
      const bool calls = at(id).prim == Prim::Call && at(id).varying;
      const int extra = calls ? (kFunctionTemporaries - 1) * registers(at(id).type, lanes) : 0;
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

  // cost_of counts the time that the divider is busy, in which the other units get through about
  // twice as many instructions.
  bool waits_for_divider() const {
    int divider = 0, others = 0;
    for (Id id = first_; id < end_; ++id) {
      const Instruction& in = at(id);
      if (in.varying) (uses_divider(in) ? divider : others) += cost_of(in);
    }
    return 3 * divider > 2 * others;
  }

 private:
  const Instruction& at(Id id) const { return program_.code[id]; }

  int registers(Type type, int lanes) const {
    if (type == Type::Bool && target_.is_avx512()) return 0;
    return std::max(1, lanes / target_.lanes_of(type));
  }

  int instructions(const Instruction& in, int lanes) const {
    if (is_access(in)) {
      const kernel::Stride stride = stride_along(program_, in, first_ - 1);
      const bool looks_up = in.a != kNone && at(in.a).varying;
      if (looks_up || stride == kernel::kAnyStride || stride < -1) return 2 * lanes;
      return 3 * channel_count(stride) - 2;
    }
    const bool emulates = !target_.has_fma() && (in.prim == Prim::Fma || in.prim == Prim::Call);
    return cost_of(in) * std::max(1, registers(in.type, lanes)) * (emulates ? 16 : 1);
  }

  // A value that an inner loop uses or accumulates lives until that loop's end.
  std::vector<Id> last_uses() const {
    std::vector<Id> last(end_ - first_), open;
    for (Id id = first_; id < end_; ++id) {
      const Instruction& in = at(id);
      last[id - first_] = id;
      if (in.prim == Prim::End) open.pop_back();
      for (const Id used : {in.a, in.b, in.c}) {
        if (used < first_) continue;
        const auto inner = std::ranges::upper_bound(open, used);
        const Id until = inner == open.end() ? id : end_of(program_, *inner);
        last[used - first_] = std::max(last[used - first_], until);
      }
      if (in.prim == Prim::Loop) open.push_back(id);
    }
    return last;
  }

  const Program& program_;
  Id first_, end_;
  Target target_;
};

}  // namespace

LoopPlan plan_loop(const Program& program, Id loop, Target target) {
  const Body body(program, loop, target);
  const int lanes = body.lanes(), pressure = body.pressure(lanes);
  const int instructions = body.instructions(lanes);
  // A few spills cost less than waiting for results.
  const int room = target.vector_registers() * 3 / 2;
  int parts = kUsualParts;
  // A plain sum waits for its accumulators, so wider chunks would only leave longer tails.
  const auto is_sum = [&](Id id) { return is_ordered(program.code[id]); };
  if (instructions <= kPlainSum &&
      std::ranges::any_of(held_by(program, loop, Prim::Accumulate), is_sum))
    parts = std::clamp(kernel::kAccumulators / lanes, 1, parts);
  while (parts > 1 && (parts * pressure > room || parts * instructions > kInstructionBudget))
    parts /= 2;

  return {{lanes, parts}, target.has_fma() && body.waits_for_divider()};
}

}  // namespace sinter::jit
