#include "interpreter/folding.hpp"

#include <algorithm>
#include <utility>

#include "kernel/analysis/strides.hpp"
#include "support/tuning.hpp"

namespace sinter::interpreter {
namespace {

using namespace kernel;

bool names_an_operand(const Instruction& in) {
  return is_access(in) || in.prim == Prim::Position || in.prim == Prim::Scatter;
}

bool is_carried(const Instruction& in) {
  return in.prim == Prim::Accumulate || (in.prim >= Prim::Variable && in.prim <= Prim::Assign);
}

std::span<const Instruction> body_of(const IndexedProgram& program, Id loop) {
  return program.code.subspan(loop + 1, program.end_of(loop) - loop - 1);
}

// The operand of a sum or a product that is a Read in the same loop, or kNone.
Id read_in(const IndexedProgram& program, Id id) {
  const Instruction& in = program.code[id];
  if ((in.prim != Prim::Add && in.prim != Prim::Mul) || in.a == in.b) return kNone;
  for (const Id operand : {in.a, in.b})
    if (program.code[operand].prim == Prim::Read &&
        program.holder_of(operand) == program.holder_of(id))
      return operand;
  return kNone;
}

// Whether the rows that a Loop goes through can be worked on side by side.
class Matcher {
 public:
  Matcher(const IndexedProgram& program, Id loop)
      : program_(program),
        loop_(loop),
        body_(body_of(program, loop)),
        is_in_lanes_(vector_loop_at(program, loop) != kNone),
        lane_axis_(lane_axis_in(program, loop)) {}

  bool fits() {
    if (program_.code[loop_].slot == kNoAxis || (is_in_lanes_ && lane_axis_ == kNoAxis) ||
        std::ranges::count(body_, Prim::Loop, &Instruction::prim) > 0)
      return false;
    for (Id id = loop_ + 1; id < program_.end_of(loop_); ++id)
      if (!fits(id)) return false;
    return true;
  }

  // These two are known once it fits.
  int lane_axis() const { return lane_axis_; }
  int64_t most_lanes() const { return most_lanes_; }

 private:
  bool fits(Id id) {
    const Instruction& in = program_.code[id];
    const bool is_direct = program_.holder_of(id) == loop_;
    switch (in.prim) {
      case Prim::VectorLoop: return take_lanes_of(in);
      case Prim::Store:
        return count_where([&](const Instruction& other) {
                 return other.prim == Prim::Load && other.slot == in.slot;
               }) == 0;
      case Prim::Scatter:
        if (lane_stride_of(program_, id) == 1 && (in.a == kNone || !program_.code[in.a].varying))
          most_lanes_ = tuning::kMaxFoldedScatterLanes;
        return true;
      case Prim::Accumulate:
        return !is_direct || (in.varying == is_in_lanes_ && count_users_of(id) == 0);
      case Prim::Variable: return false;
      case Prim::Read:
        return is_direct && count_users_of(id) == 1 && count_uses(Prim::Assign, in.a) == 1;
      case Prim::Assign: return is_direct && is_running_total(in);
      default: return true;
    }
  }

  // All must go over the whole of one axis, which no loop around them has taken.
  bool take_lanes_of(const Instruction& vector_loop) {
    const Instruction &first = program_.code[vector_loop.a], &end = program_.code[vector_loop.b];
    for (Id outer = loop_; outer != kNone; outer = program_.holder_of(outer))
      if (program_.code[outer].slot == vector_loop.slot) return false;
    const int before = std::exchange(lane_axis_, vector_loop.slot);
    return (before == kNoAxis || before == lane_axis_) && program_.code[loop_].c == kNone &&
           first.prim == Prim::Constant && first.immediate == 0 && end.prim == Prim::Extent &&
           end.slot == lane_axis_;
  }

  bool is_running_total(const Instruction& assign) const {
    const Id read = assign.b > loop_ ? read_in(program_, assign.b) : kNone;
    return read != kNone && program_.code[read].a == assign.a && assign.type != Type::Bool &&
           program_.code[assign.a].varying == is_in_lanes_ && count_uses(Prim::Read, assign.a) == 1;
  }

  ptrdiff_t count_where(auto holds) const { return std::ranges::count_if(body_, holds); }
  ptrdiff_t count_users_of(Id id) const {
    return count_where([&](const Instruction& in) { return uses(in, id); });
  }
  ptrdiff_t count_uses(Prim prim, Id variable) const {
    return count_where([&](const Instruction& in) { return in.prim == prim && in.a == variable; });
  }

  const IndexedProgram& program_;
  const Id loop_;
  const std::span<const Instruction> body_;
  const bool is_in_lanes_;
  int lane_axis_;
  int64_t most_lanes_ = tuning::kMaxFoldedLanes;
};

void mark_folded(Program& program, Id loop, Id end) {
  std::vector<Instruction>& code = program.code;
  const auto varies = [&](Id id) {
    return id != kNone && (code[id].varying || (id > loop && code[id].prim == Prim::Read));
  };
  code[loop].immediate = 1;
  code[loop].varying = true;
  for (Instruction& in : std::span(code).subspan(loop + 1, end - loop - 1)) {
    if (is_carried(in) || in.prim == Prim::End) continue;
    const bool moves =
        names_an_operand(in) && program.operands[in.slot].strides[code[loop].slot] != 0;
    in.varying |= moves || varies(in.a) || varies(in.b) || varies(in.c) ||
                  in.prim == Prim::Scatter || in.prim == Prim::Total;
  }
}

}  // namespace

Folding::Folding(const Program& source) {
  const IndexedProgram program(source);
  for (Id id = 0; id < program.size(); ++id)
    if (program.code[id].prim == Prim::Loop)
      if (Matcher matcher(program, id); matcher.fits())
        folds_.push_back({id, program.end_of(id), program.code[id].slot, matcher.lane_axis(),
                          matcher.most_lanes()});
}

bool Folding::suits(const int64_t* extents) const {
  bool gains = false;
  for (const Fold& fold : folds_) {
    const int64_t lanes = fold.lane_axis == kNoAxis ? 1 : extents[fold.lane_axis];
    if (lanes < 1 || lanes > fold.most_lanes) return false;
    gains |= extents[fold.row_axis] >= tuning::kFewestFoldedRows;
  }
  return gains;
}

FoldedProgram Folding::apply(const Program& source) const {
  FoldedProgram result{source, {}};
  for (const Instruction& in : source.code) result.varies_in_a_row.push_back(in.varying);
  for (const Fold& fold : folds_) mark_folded(result.program, fold.loop, fold.end);
  return result;
}

Id state_of(const IndexedProgram& program, Id id) {
  const Id loop = program.holder_of(id);
  if (loop == kNone || !is_folded(program.code[loop])) return kNone;
  if (program.code[id].prim == Prim::Accumulate) return id;
  const Id read = read_in(program, id);
  return read == kNone ? kNone : program.code[read].a;
}

}  // namespace sinter::interpreter
