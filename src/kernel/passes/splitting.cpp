#include "kernel/passes/splitting.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "kernel/analysis/strides.hpp"
#include "kernel/analysis/uses.hpp"
#include "kernel/passes/rewriter.hpp"

namespace sinter::kernel {
namespace {

// Taken both ways round, Min differs only for NaNs and zeros, and then the union of the bits is
// what Combine::Min asks for.
Id append_least(Rewriter& out, Type type, Id a, Id b) {
  const Type bits = type == Type::F32 ? Type::U32 : Type::U64;
  const Id one = out.append(Prim::Bitcast, bits, out.append(Prim::Min, type, a, b));
  const Id other = out.append(Prim::Bitcast, bits, out.append(Prim::Min, type, b, a));
  return out.append(Prim::Bitcast, type, out.append(Prim::Or, bits, one, other));
}

// One iteration of an Accumulate, as plain arithmetic.
Id append_combination(Rewriter& out, const Instruction& accumulate, Id a, Id b) {
  const Type type = accumulate.type;
  const Combine how = combine_of(accumulate);
  const bool least = how == Combine::Min;
  if (how == Combine::Sum) return out.append(Prim::Add, type, a, b);
  if (how == Combine::Product) return out.append(Prim::Mul, type, a, b);
  if (type == Type::Bool) return out.append(least ? Prim::And : Prim::Or, type, a, b);
  if (!is_float(type)) return out.append(least ? Prim::Min : Prim::Max, type, a, b);
  if (least) return append_least(out, type, a, b);
  const Id minus_a = out.append(Prim::Neg, type, a), minus_b = out.append(Prim::Neg, type, b);
  return out.append(Prim::Neg, type, append_least(out, type, minus_a, minus_b));
}

class Splitter {
 public:
  Splitter(const Program& program, Id loop, const Split& split)
      : source_(program),
        loop_(loop),
        split_(split),
        last_uses_(find_last_uses(source_)),
        out_(program) {}

  Program run() && {
    out_.copy(0, loop_);
    to_array_start_ = out_.append(Prim::Neg, Type::I64, out_.placed(at(loop_).a));
    write_contents(loop_);
    out_.copy(source_.end_of(loop_) + 1, source_.size());
    return std::move(out_).finish();
  }

 private:
  // Instructions that the VectorLoop, or a Loop that moves outside it, holds directly.
  using Fragment = std::vector<Id>;

  const Instruction& at(Id id) const { return source_.code[id]; }

  void write_contents(Id loop) {
    Fragment fragment;
    for (const Id id : source_.held_by(loop)) {
      const bool moves_outside = std::ranges::count(split_.outside, id);
      if (moves_outside || std::ranges::count(split_.before, id)) {
        write_fragment(fragment, moves_outside ? varying_accumulators(id) : std::vector<Id>{});
        fragment.clear();
      }
      if (moves_outside) {
        out_.copy(id);
        write_contents(id);
        out_.copy(source_.end_of(id));
      } else if (at(id).varying || is_loop(at(id))) {
        fragment.push_back(id);
      } else {
        out_.copy(id);
      }
    }
    write_fragment(fragment, {});
  }

  std::vector<Id> varying_accumulators(Id loop) const {
    std::vector<Id> found = source_.held_by(loop, Prim::Accumulate);
    std::erase_if(found, [&](Id id) { return !at(id).varying; });
    return found;
  }

  // The fragment also fills the arrays of the accumulators `starting` with their identities.
  void write_fragment(const Fragment& fragment, const std::vector<Id>& starting) {
    if (fragment.empty() && starting.empty()) return;
    out_.copy(loop_);
    at_hand_.assign(source_.code.size(), false);
    at_hand_[loop_] = true;
    for (const Id id : fragment) write(id);
    if (!fragment.empty()) save_results(fragment);
    for (const Id id : starting)
      save(id, out_.constant(at(id).type, identity_of(combine_of(at(id)), at(id).type)));
    out_.copy(source_.end_of(loop_));
  }

  void save_results(const Fragment& fragment) {
    const Id end = source_.end_of(fragment.back());
    for (const Id id : fragment)
      if (at(id).prim != Prim::Variable && must_be_saved(id, end)) save(id, out_.placed(id));
    for (const Id id : variables_set_in(fragment.front(), end))
      if (last_uses_[id] > end) save(id, out_.append(Prim::Read, at(id).type, out_.placed(id)));
  }

  std::set<Id> variables_set_in(Id first, Id last) const {
    std::set<Id> found;
    for (Id id = first; id <= last; ++id) {
      if (at(id).prim == Prim::Variable) found.insert(id);
      if (at(id).prim == Prim::Assign) found.insert(at(id).a);
    }
    return found;
  }

  // An instruction of a fragment, or a whole Loop that stays in it.
  void write(Id first) {
    const Instruction& in = at(first);
    if (can_be_repeated(first)) return;
    if (in.prim == Prim::Total && arrays_.contains(in.a)) {
      arrays_[first] = arrays_[in.a];
      return;
    }
    fetch_operands(first);
    if (in.prim == Prim::Accumulate) {
      fetch(first);
      out_.replace(first, append_combination(out_, in, out_.placed(first), out_.placed(in.a)));
      return;
    }
    const Id end = source_.end_of(first) + 1;
    out_.copy(first, end);
    std::fill(at_hand_.begin() + first, at_hand_.begin() + end, true);
  }

  // A plain Load is left to the fragments that use it, if nothing can have been stored by then.
  bool can_be_repeated(Id id) const {
    const Instruction& in = at(id);
    if (in.prim != Prim::Load || in.a != kNone || in.b != kNone || !split_.outside.empty() ||
        stride_along(source_, in, loop_) != 1)
      return false;
    return std::none_of(&in, &at(last_uses_[id]),
                        [](const Instruction& later) { return later.prim == Prim::Store; });
  }

  bool must_be_saved(Id id, Id end_of_fragment) const {
    if (at(id).prim == Prim::Accumulate) return true;
    return last_uses_[id] > end_of_fragment && !arrays_.contains(id) && !can_be_repeated(id);
  }

  void fetch_operands(Id first) {
    for (Id id = first; id <= source_.end_of(first); ++id)
      for (const Id used : {at(id).a, at(id).b, at(id).c})
        if (used != kNone && used < first) fetch(used);
  }

  // Brings a value of an earlier fragment into this one. A Variable is declared anew.
  void fetch(Id id) {
    if (!at(id).varying || at_hand_[id]) return;
    out_.replace(id, arrays_.contains(id) ? access_array(Prim::Load, id, kNone) : out_.copy(id));
    if (at(id).prim == Prim::Variable)
      out_.replace(id, out_.append(Prim::Variable, at(id).type, out_.placed(id)));
    at_hand_[id] = true;
  }

  void save(Id id, Id value) {
    if (!arrays_.contains(id)) {
      Operand array{Operand::Role::Scratch, at(id).type, std::vector<Stride>(source_.axis_count)};
      array.strides[at(loop_).slot] = 1;
      arrays_[id] = out_.add_operand(std::move(array));
    }
    access_array(Prim::Store, id, value);
  }

  Id access_array(Prim prim, Id id, Id stored) {
    return out_.append({.prim = prim,
                        .type = at(id).type,
                        .varying = true,
                        .slot = arrays_.at(id),
                        .a = to_array_start_,
                        .b = stored});
  }

  const IndexedProgram source_;
  const Id loop_;
  const Split& split_;
  const std::vector<Id> last_uses_;
  Rewriter out_;
  Id to_array_start_ = kNone;
  std::map<Id, uint16_t> arrays_;  // the slots of the values that have one
  std::vector<bool> at_hand_;      // whether the current fragment has a value already
};

// Scalars are computed between the fragments, so none may come out of a Loop that stays inside one.
bool gives_a_scalar(const IndexedProgram& program, Id loop) {
  return std::ranges::any_of(program.held_by(loop, Prim::Accumulate),
                             [&](Id id) { return !program.code[id].varying; });
}

}  // namespace

bool can_split(const IndexedProgram& program, Id loop, const Split& split) {
  if (!program.held_by(loop, Prim::Accumulate).empty()) return false;
  for (Id id = loop + 1; id < program.end_of(loop); ++id) {
    if (program.code[id].prim != Prim::Loop) continue;
    if (program.code[id].slot == program.code[loop].slot) return false;
    if (!std::ranges::count(split.outside, id) && gives_a_scalar(program, id)) return false;
  }
  return true;
}

Program split_loop(const Program& program, Id loop, const Split& split) {
  return Splitter(program, loop, split).run();
}

}  // namespace sinter::kernel
