// The offsets of lookups and scatters in 32-bit lanes, if they come from floats or short integers.
//
// Indices are I64s, which take twice the registers, and which many CPUs can neither multiply nor
// convert in vectors. They nearly always fit 32 bits, and then so may all arithmetic on them.
// Before the loop, the scalars tell how large the floats may be for that.
//
// An index that is tested against 0 and against a bound nearly always lies between them. One guard
// then settles both tests and the choices that follow. A chunk that fails a guard is retried.
#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <ranges>
#include <set>

#include "jit/llvm/operators.hpp"
#include "jit/rules/rules.hpp"

namespace sinter::jit {
namespace {

// What the floats may add to a value's size, and what the scalars may: together less than 2^31.
constexpr double kRoom = 0x1p29;

// Matching.

bool is_long(Type type) { return type == Type::I64 || type == Type::U64; }
bool is_zero(const Instruction& in) { return in.prim == Prim::Constant && in.immediate == 0; }
bool compares(const Instruction& in) { return in.prim >= Prim::Eq && in.prim <= Prim::Le; }

// Whether `in` has the same bits in 32-bit lanes, if they hold all values. Extending the sign keeps
// the unsigned order too. `known` has the earlier instructions for which that is so.
bool can_shorten(const IndexedProgram& program, Id loop, const Instruction& in,
                 const std::set<Id>& known) {
  const auto is_short = [&](Id id) {
    return is_long(program.code[id].type) && (id < loop || known.contains(id));
  };
  switch (in.prim) {
    case Prim::Convert: {
      const Type from = program.code[in.a].type;
      return in.type == Type::I64 && (is_float(from) || size_of(from) < 4);
    }
    case Prim::Bitcast: return is_long(in.type) && is_short(in.a);
    case Prim::Select: return is_short(in.b) && is_short(in.c);
    case Prim::Mul: return is_short(in.a) && is_short(in.b) && std::min(in.a, in.b) < loop;
    case Prim::Add:
    case Prim::Sub:
    case Prim::Min:
    case Prim::Max: return is_short(in.a) && is_short(in.b);
    default: return compares(in) && is_short(in.a) && is_short(in.b);
  }
}

// The instructions that can be shortened and lead to an offset.
std::set<Id> find_shortened(const IndexedProgram& program, Id loop) {
  const std::vector<Id> body = program.held_by(loop);
  std::set<Id> possible, wanted;
  for (const Id id : body)
    if (program.code[id].varying && can_shorten(program, loop, program.code[id], possible))
      possible.insert(id);
  const auto want = [&](Id id) {
    if (possible.contains(id)) wanted.insert(id);
  };
  for (const Id id : std::views::reverse(body)) {
    const Instruction& in = program.code[id];
    if (in.prim == Prim::Load || in.prim == Prim::Scatter) want(in.a);
    if (wanted.contains(id) && in.prim != Prim::Convert)
      std::ranges::for_each(std::array{in.a, in.b, in.c}, want);
  }
  return wanted;
}

// What follows if a value is from 0 up to the scalar `bound`.
struct Index {
  Id bound = kNone;
  Id negative = kNone, below = kNone;  // the test that then fails, and the one that holds
  std::set<Id> copies;                 // the values that then have its bits
};

std::optional<Index> match_index(const IndexedProgram& program, Id loop, Id value,
                                 const std::set<Id>& shortened) {
  Index index{.copies = {value}};
  for (const Id id : shortened) {
    const Instruction& in = program.code[id];
    const bool tests_it = in.prim == Prim::Lt && index.copies.contains(in.a) && in.b < loop;
    if (tests_it && in.a == value && is_signed(program.code[value].type) &&
        is_zero(program.code[in.b])) {
      index.negative = id;
    } else if (tests_it && index.negative != kNone && index.below == kNone &&
               program.code[in.a].type == Type::U64) {
      index.below = id;
      index.bound = in.b;
    } else if ((in.prim == Prim::Bitcast && index.copies.contains(in.a)) ||
               (in.prim == Prim::Select && in.a == index.negative && index.copies.contains(in.c)) ||
               (in.prim == Prim::Select && in.a == index.below && index.copies.contains(in.b))) {
      index.copies.insert(id);
    }
  }
  return index.below == kNone ? std::nullopt : std::optional(index);
}

struct Match {
  std::set<Id> shortened;
  std::map<Id, Index> indices;
};

Match match(const IndexedProgram& program, Id loop) {
  Match found{find_shortened(program, loop), {}};
  for (const Id id : found.shortened) {
    const auto has_it = [&](const auto& entry) { return entry.second.copies.contains(id); };
    if (std::ranges::any_of(found.indices, has_it)) continue;
    if (std::optional<Index> index = match_index(program, loop, id, found.shortened))
      found.indices[id] = *std::move(index);
  }
  return found;
}

// Emitting.

// Follows how large the values can be, with F64 scalars.
class Sizes {
 public:
  Sizes(const Site& site, const Match& match) : site_(site), largest_{number(1), number(0)} {
    for (const Id id : match.shortened) {
      if (!known_.contains(id)) known_[id] = noted(derive(site.program.code[id]));
      if (!match.indices.contains(id)) continue;
      const Index& index = match.indices.at(id);
      const Size bound = noted({number(0), cast(site.values[index.bound], Type::F64)});
      for (const Id copy : index.copies) known_[copy] = bound;
    }
  }

  Value float_limit() const { return number(kRoom) / largest_.factor; }
  Value scalars_fit() const { return largest_.rest < kRoom; }

 private:
  // At most `factor` times the size of the largest float, plus `rest`.
  struct Size {
    Value factor, rest;
  };

  Value number(double x) const { return constant_like(site_.emitter.constant(Type::F64, 0), x); }
  static Size larger(const Size& a, const Size& b) {
    return {max(a.factor, b.factor), max(a.rest, b.rest)};
  }

  Size noted(const Size& size) {
    largest_ = larger(size, largest_);
    return size;
  }

  Size of(Id id) const {
    if (id > site_.loop) return known_.at(id);
    return {number(0), abs(cast(bitcast(site_.values[id], Type::I64), Type::F64))};
  }

  Size derive(const Instruction& in) const {
    if (in.prim == Prim::Select) return larger(of(in.b), of(in.c));
    if (in.prim == Prim::Bitcast) return of(in.a);
    if (in.prim == Prim::Convert)
      return is_float(site_.program.code[in.a].type) ? Size{number(1), number(0)}
                                                     : Size{number(0), number(0x1p16)};
    // Of a product's operands, the scalar comes first.
    const Size a = of(std::min(in.a, in.b)), b = of(std::max(in.a, in.b));
    if (in.prim == Prim::Mul) return {a.rest * b.factor, a.rest * b.rest};
    if (in.prim == Prim::Add || in.prim == Prim::Sub) return {a.factor + b.factor, a.rest + b.rest};
    return larger(a, b);
  }

  const Site& site_;
  Size largest_;
  std::map<Id, Size> known_;
};

Type short_type(Type type) { return integer_type(4, is_signed(type)); }

// Writes the main loop's instructions in 32 bits, and widens them for any other user. It declines
// those that need a guard where the chunk can no longer be retried, and all that depend on them.
class Shortener {
 public:
  Shortener(const Site& site, std::map<Id, Index> indices, const Value& float_limit)
      : site_(site), indices_(std::move(indices)), float_limit_(float_limit) {}

  Value emit(Id id) {
    const Instruction& in = site_.program.code[id];
    if (!written_.contains(id)) written_[id] = indices_.contains(id) ? index(id) : compute(in);
    const Value& result = written_[id];
    if (!result || result.type == Type::Bool) return result;
    return bitcast(cast(bitcast(result, Type::I32), Type::I64), in.type);
  }

 private:
  Value scalar_as(const Value& scalar, Type type) const {
    return hoisted(scalar, [&] { return cast(scalar, type); });
  }

  Value operand(Id id) const {
    if (id > site_.loop) return written_.at(id);
    return scalar_as(site_.values[id], short_type(site_.values[id].type));
  }

  bool guard(const Computation& holds) const {
    if (site_.emitter.chunk.retry) retry_if(site_.emitter.any(~holds()));
    return site_.emitter.chunk.retry != nullptr;
  }

  Value convert(const Value& x) const {
    const auto fits = [&] { return abs(x) < scalar_as(float_limit_, x.type); };
    return !is_float(x.type) || guard(fits) ? cast(x, Type::I32) : Value{};
  }

  Value compute(const Instruction& in) const {
    if (in.prim == Prim::Convert) return convert(site_.values[in.a]);
    const bool selects = in.prim == Prim::Select;
    const Value a = operand(selects ? in.c : in.a), b = in.b == kNone ? a : operand(in.b);
    if (!a || !b) return {};
    if (selects) return select(site_.values[in.a], b, a);
    if (in.prim == Prim::Bitcast) return bitcast(a, short_type(in.type));
    if (compares(in)) return wide_mask(site_.emitter.apply(in.prim, Type::Bool, a, b));
    return site_.emitter.apply(in.prim, a.type, a, b);
  }

  // For a float, the guard of the index takes the place of that of the conversion.
  Value guarded_index(const Instruction& in, const Value& bound) const {
    if (in.prim == Prim::Convert && is_float(site_.values[in.a].type)) {
      const Value& x = site_.values[in.a];
      const auto fits = [&] { return (x >= 0) & (x < scalar_as(bound, x.type)); };
      return guard(fits) ? cast(x, Type::I32) : Value{};
    }
    const Value value = compute(in);
    const auto fits = [&] { return bits_of(value) < scalar_as(bound, Type::U32); };
    return value && guard(fits) ? value : Value{};
  }

  Value index(Id id) {
    Emitter& emitter = site_.emitter;
    const Index& index = indices_.at(id);
    const Value value = guarded_index(site_.program.code[id], site_.values[index.bound]);
    if (!value) return {};
    for (const Id test : {index.negative, index.below})
      written_[test] =
          emitter.broadcast(emitter.constant(Type::Bool, test == index.below), value.shape);
    for (const Id copy : index.copies)
      written_[copy] = bitcast(value, short_type(site_.program.code[copy].type));
    return value;
  }

  Site site_;
  std::map<Id, Index> indices_;
  Value float_limit_;
  std::map<Id, Value> written_;
};

}  // namespace

void apply_short_offsets(const Site& site, Replacements& found) {
  const Match matched = match(site.program, site.loop);
  if (matched.shortened.empty()) return;
  const Sizes sizes(site, matched);
  found.assumptions.emplace_back([fit = sizes.scalars_fit()] { return fit; });
  const auto shortener = std::make_shared<Shortener>(site, matched.indices, sizes.float_limit());
  for (const Id id : matched.shortened)
    found.in_main_loop[id] = [shortener, id] { return shortener->emit(id); };
}

}  // namespace sinter::jit
