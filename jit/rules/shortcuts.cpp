#include "jit/rules/shortcuts.hpp"

#include "jit/llvm/control.hpp"
#include "jit/llvm/operators.hpp"
#include "jit/passes/nest.hpp"

namespace sinter::jit {
namespace {

bool is_zero(const Instruction& in) { return in.prim == Prim::Constant && in.immediate == 0; }

bool is_never_negative(const Instruction& in) {
  return in.prim == Prim::Abs || (in.prim == Prim::Mul && in.a == in.b);
}

}  // namespace

Shortcuts::Shortcuts(Emitter& emitter, const Program& program, Id loop, const LoopPlan& plan,
                     Operands& operands, const std::vector<Value>& values)
    : emitter_(emitter),
      program_(program),
      loop_(loop),
      operands_(operands),
      values_(values),
      reciprocals_(plan.spares_divider ? Reciprocals(program, loop) : Reciprocals()),
      bfloats_(program, loop),
      clamps_(emitter, program, loop, values) {
  for (Id id = loop + 1, end = end_of(program, loop); id < end; ++id)
    if (at(id).prim == Prim::Select && at(id).varying && at(at(id).c).varying &&
        tests_scalars_for_nans(at(id).a))
      false_conditions_.insert(at(id).a);
}

// As `maximum` and `clamp` do with their bounds.
bool Shortcuts::tests_scalars_for_nans(Id condition) const {
  const Instruction& in = at(condition);
  if (condition > loop_) return false;
  if (in.prim == Prim::Or) return tests_scalars_for_nans(in.a) && tests_scalars_for_nans(in.b);
  return in.prim == Prim::Ne && in.a == in.b;
}

Value Shortcuts::hold() const {
  Value all = reciprocals_.hold(emitter_, values_);
  for (const Id id : bfloats_.numbers()) all = all & is_not_nan(values_[id]);
  for (const Id id : false_conditions_) all = all & ~values_[id];
  return all;
}

Value Shortcuts::take(Id id) const {
  const Instruction& in = at(id);
  if (clamps_.covers(id)) return clamps_.convert(id, in.type, values_);
  if (in.prim == Prim::Add) return add_zero(in);
  if (const Value moved = bfloats_.move(in, values_)) return moved;
  return in.varying && !emitter_.chunk.size ? take_in_main_part(id) : Value{};
}

Value Shortcuts::take_in_main_part(Id id) const {
  const Instruction& in = at(id);
  if (in.prim == Prim::Lt) return compare_position(in);
  if (in.prim == Prim::Select && false_conditions_.contains(in.a) && at(in.c).varying)
    return values_[in.c];
  if (in.prim == Prim::Select) return skip_flooring(in);
  if (reciprocals_.covers(id)) return reciprocals_.divide(id, values_[in.a], values_[in.b]);
  return bfloats_.needs_no_test(id) ? BFloats::round(values_[in.a]) : Value{};
}

// A short sum starts from +0, which changes only a -0.
Value Shortcuts::add_zero(const Instruction& in) const {
  if (is_zero(at(in.a)) && is_never_negative(at(in.b))) return values_[in.b];
  return is_zero(at(in.b)) && is_never_negative(at(in.a)) ? values_[in.a] : Value{};
}

// Floored division corrects the truncated one where `(a - a / b * b ^ b) < 0`, which takes more
// instructions than the division. It never does if neither operand is negative.
Value Shortcuts::skip_flooring(const Instruction& in) const {
  static constexpr Prim kPath[] = {Prim::And, Prim::Lt, Prim::Xor, Prim::Sub, Prim::Mul, Prim::Div};
  static constexpr bool kTakesSecond[] = {true, false, false, true, false, false};
  std::array<Instruction, std::size(kPath)> steps;
  Id next = in.a;
  for (size_t i = 0; i < steps.size(); ++i) {
    steps[i] = at(next);
    if (steps[i].prim != kPath[i]) return {};
    next = kTakesSecond[i] ? steps[i].b : steps[i].a;
  }
  const auto& [both, negative, signs, remainder, multiple, quotient] = steps;
  if (!is_zero(at(negative.b)) || remainder.a != quotient.a || signs.b != quotient.b ||
      multiple.b != quotient.b || quotient.b > loop_ || quotient.a < loop_ || !at(in.c).varying)
    return {};
  const Value may_differ = emitter_.any(values_[quotient.a] < 0) | (values_[quotient.b] <= 0);
  const Value usual = values_[in.c];
  return choose(
      may_differ, Odds::Even, [&] { return select(values_[in.a], values_[in.b], usual); },
      [&] { return usual; });
}

// The bounds checks of cat and pad. Positions nearly always fit 32 bits, which take half the
// registers and give a mask as wide as the data.
Value Shortcuts::compare_position(const Instruction& in) const {
  const Instruction& position = at(at(in.a).prim == Prim::Bitcast ? at(in.a).a : in.a);
  const Value& bound = values_[in.b];
  const Shape shape = emitter_.chunk.shape;
  if (position.prim != Prim::Position || !position.varying || bound.varying() ||
      is_float(bound.type) || !emitter_.chunk.retry || operands_.lane_stride(position.slot) != 1 ||
      shape.lanes != emitter_.target.lanes_of(Type::I32))
    return {};
  const Value first = operands_.first_lane(position.slot);
  const Type type = is_signed(bound.type) ? Type::I32 : Type::U32;
  retry_if((bits_of(first + 0x1p30) | bits_of(bound + 0x1p30)) >= 0x1p31);
  return lane_numbers(emitter_, type, shape) + cast(first, type) < cast(bound, type);
}

}  // namespace sinter::jit
