#include "jit/passes/passes.hpp"

#include <algorithm>
#include <map>

#include "jit/passes/nest.hpp"

namespace sinter::jit {
namespace {

constexpr int kStackBytes = 40 << 10;
constexpr int kSmallestBlock = 64;

class Rewriter {
 public:
  explicit Rewriter(const Program& source) : source_(source), placed_(source.code.size(), kNone) {
    result_.program = {source.axis_count, source.scalar_count, source.operands, {}};
    result_.stack_lanes.resize(source.operands.size());
  }

  StagedProgram run() && {
    for (Id id = 0; id < std::ssize(source_.code); ++id) {
      if (at(id).prim == Prim::VectorLoop && try_to_cut(id, choose_cuts(source_, id)))
        id = end_of(source_, id);
      else
        copy(id);
    }
    return std::move(result_);
  }

 private:
  // The instructions of one pass, which the VectorLoop or a lifted Loop holds directly.
  using Pass = std::vector<Id>;

  const Instruction& at(Id id) const { return source_.code[id]; }

  Id append(const Instruction& in) {
    result_.program.code.push_back(in);
    return static_cast<Id>(result_.program.code.size()) - 1;
  }

  Id append(Prim prim, Type type, Id a, Id b = kNone) {
    const bool varying = result_.program.code[a].varying;
    return append({.prim = prim, .type = type, .varying = varying, .a = a, .b = b});
  }

  Id constant(Type type, uint64_t bits) { return append({.type = type, .immediate = bits}); }

  Id copy(Id id) {
    Instruction in = at(id);
    for (Id* operand : {&in.a, &in.b, &in.c})
      if (*operand != kNone) *operand = placed_[*operand];
    return placed_[id] = append(in);
  }

  // How many arrays a cut takes shows only once it is made, so it may have to be undone.
  bool try_to_cut(Id loop, Cuts cuts) {
    const size_t instructions = result_.program.code.size(), operands = result_.stack_lanes.size();
    for (; cuts.block >= kSmallestBlock; cuts.block /= 2) {
      cut(loop, cuts);
      if (stack_bytes() <= kStackBytes && result_.stack_lanes.size() <= UINT16_MAX) return true;
      result_.program.code.resize(instructions);
      result_.program.operands.resize(operands);
      result_.stack_lanes.resize(operands);
    }
    return false;
  }

  int64_t stack_bytes() const {
    int64_t bytes = 0;
    for (size_t slot = 0; slot < result_.stack_lanes.size(); ++slot)
      bytes += int64_t{result_.stack_lanes[slot]} * size_of(result_.program.operands[slot].type);
    return bytes;
  }

  void cut(Id loop, const Cuts& cuts) {
    loop_ = loop;
    cuts_ = cuts;
    arrays_.clear();
    const Id end = placed_[at(loop).b], size = constant(Type::I64, cuts.block);
    block_ = append({.prim = Prim::Loop,
                     .type = Type::I64,
                     .slot = kernel::kNoAxis,
                     .a = placed_[at(loop).a],
                     .b = end,
                     .c = size});
    block_end_ = append(Prim::Min, Type::I64, append(Prim::Add, Type::I64, block_, size), end);
    to_array_start_ = append(Prim::Neg, Type::I64, block_);
    write_contents(loop);
    append({.prim = Prim::End, .a = block_});
  }

  void write_contents(Id loop) {
    Pass pass;
    for (const Id id : held_by(source_, loop)) {
      const bool lifted = std::ranges::count(cuts_.lifted, id);
      if (lifted || std::ranges::count(cuts_.before, id)) {
        write_pass(pass, lifted ? id : kNone);
        pass.clear();
      }
      if (lifted) {
        copy(id);
        write_contents(id);
        copy(end_of(source_, id));
      } else if (at(id).varying || is_loop(at(id))) {
        pass.push_back(id);
      } else {
        copy(id);
      }
    }
    write_pass(pass, kNone);
  }

  // Also starts the accumulators of the lifted Loop `next`, if there is one.
  void write_pass(const Pass& pass, Id next) {
    std::vector<Id> starting = next == kNone ? Pass{} : held_by(source_, next, Prim::Accumulate);
    std::erase_if(starting, [&](Id id) { return !at(id).varying; });
    if (pass.empty() && starting.empty()) return;

    Instruction lanes = at(loop_);
    lanes.a = block_;
    lanes.b = block_end_;
    placed_[loop_] = append(lanes);
    at_hand_.assign(source_.code.size(), false);
    at_hand_[loop_] = true;
    for (const Id id : pass) write(id);
    for (const Id id : pass)
      if (must_be_saved(id, last_of(pass.back()))) save(id, placed_[id]);
    for (const Id id : starting) {
      const auto combine = static_cast<Combine>(at(id).immediate);
      save(id, constant(at(id).type, identity_of(combine, at(id).type)));
    }
    append({.prim = Prim::End, .a = placed_[loop_]});
  }

  Id last_of(Id id) const { return is_loop(at(id)) ? end_of(source_, id) : id; }

  // An instruction of a pass, or a whole Loop that stays in it.
  void write(Id first) {
    if (can_be_repeated(first)) return;
    const Id last = last_of(first);
    const bool accumulates = at(first).prim == Prim::Accumulate;
    if (at(first).prim == Prim::Total && arrays_.contains(at(first).a)) {
      arrays_[first] = arrays_[at(first).a];
      return;
    }
    for (Id id = first; id <= last; ++id)
      for (const Id used : {at(id).a, at(id).b, at(id).c})
        if (used < first) fetch(used);
    if (accumulates) {
      fetch(first);
      placed_[first] = combine(at(first), placed_[first], placed_[at(first).a]);
      return;
    }
    for (Id id = first; id <= last; ++id) {
      copy(id);
      at_hand_[id] = true;
    }
  }

  // A plain Load is left to the passes that use it, if nothing can have been stored by then.
  bool can_be_repeated(Id id) const {
    const Instruction& in = at(id);
    if (in.prim != Prim::Load || in.a != kNone || in.b != kNone || !cuts_.lifted.empty() ||
        stride_along(source_, in, loop_) != 1)
      return false;
    bool stored = false;
    for (Id later = id + 1, end = end_of(source_, loop_); later < end; ++later) {
      if (stored && uses(at(later), id)) return false;
      stored |= at(later).prim == Prim::Store;
    }
    return true;
  }

  bool must_be_saved(Id id, Id end_of_pass) const {
    if (at(id).prim == Prim::Accumulate) return true;
    if (arrays_.contains(id) || is_loop(at(id)) || can_be_repeated(id)) return false;
    return std::any_of(&at(end_of_pass + 1), &at(end_of(source_, loop_)),
                       [&](const Instruction& later) { return uses(later, id); });
  }

  Id array_access(Prim prim, Id id, Id stored) {
    return append({.prim = prim,
                   .type = at(id).type,
                   .varying = true,
                   .slot = arrays_.at(id),
                   .a = to_array_start_,
                   .b = stored});
  }

  // Brings a value of an earlier pass into this one.
  void fetch(Id id) {
    if (id == kNone || !at(id).varying || at_hand_[id]) return;
    placed_[id] = arrays_.contains(id) ? array_access(Prim::Load, id, kNone) : copy(id);
    at_hand_[id] = true;
  }

  void save(Id id, Id value) {
    if (!arrays_.contains(id)) {
      Operand array{Operand::Role::Scratch, at(id).type,
                    std::vector<kernel::Stride>(source_.axis_count)};
      array.strides[at(loop_).slot] = 1;
      arrays_[id] = static_cast<uint16_t>(result_.program.operands.size());
      result_.program.operands.push_back(std::move(array));
      result_.stack_lanes.push_back(cuts_.block);
    }
    array_access(Prim::Store, id, value);
  }

  Id combine(const Instruction& accumulate, Id a, Id b) {
    const Type type = accumulate.type;
    const auto how = static_cast<Combine>(accumulate.immediate);
    const bool smallest = how == Combine::Min;
    if (how == Combine::Sum) return append(Prim::Add, type, a, b);
    if (how == Combine::Product) return append(Prim::Mul, type, a, b);
    if (type == Type::Bool) return append(smallest ? Prim::And : Prim::Or, type, a, b);
    if (!is_float(type)) return append(smallest ? Prim::Min : Prim::Max, type, a, b);
    if (smallest) return exact_min(type, a, b);
    const Id minus_a = append(Prim::Neg, type, a), minus_b = append(Prim::Neg, type, b);
    return append(Prim::Neg, type, exact_min(type, minus_a, minus_b));
  }

  // As in accumulator.cpp.
  Id exact_min(Type type, Id a, Id b) {
    const Type bits = type == Type::F32 ? Type::U32 : Type::U64;
    const Id one = append(Prim::Bitcast, bits, append(Prim::Min, type, a, b));
    const Id other = append(Prim::Bitcast, bits, append(Prim::Min, type, b, a));
    return append(Prim::Bitcast, type, append(Prim::Or, bits, one, other));
  }

  const Program& source_;
  StagedProgram result_;
  std::vector<Id> placed_;  // where each of the source's values is now

  // Of the VectorLoop that is being cut.
  Id loop_ = kNone, block_ = kNone, block_end_ = kNone, to_array_start_ = kNone;
  Cuts cuts_;
  std::map<Id, uint16_t> arrays_;  // the slots of the values that pass through the stack
  std::vector<bool> at_hand_;      // whether the current pass has a value already
};

}  // namespace

StagedProgram cut_into_passes(const Program& program) { return Rewriter(program).run(); }

}  // namespace sinter::jit
