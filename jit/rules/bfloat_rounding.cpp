// Rounding to BFloat16 with no test for NaNs.
//
// Rounding adds to a float's bits, and so needs that test, unless a NaN's low 16 bits are known to
// be zero. Call such a NaN short. Those of a BFloat16 are, and so are those that the CPU makes, and
// arithmetic hands a NaN on as it is.
#include <optional>
#include <set>

#include "jit/llvm/operators.hpp"
#include "jit/rules/rules.hpp"

namespace sinter::jit {
namespace {

using kernel::Function;

// Matching.

// The values whose NaNs are all short, each with the scalars that must not be NaN for that.
using ShortNans = std::map<Id, std::set<Id>>;

bool makes_only_short_nans(const IndexedProgram& program, const Instruction& in) {
  return (in.prim == Prim::Constant && (in.immediate & 0xffff) == 0) ||
         in.prim == Prim::UnpackBFloat16 || calls(in, Function::round_to_bfloat16) ||
         (in.prim == Prim::Convert && !is_float(program.code[in.a].type));
}

// Whether any NaN that `in` gives is an operand's or the CPU's own. An Fma may be emulated.
bool hands_nans_on(const Instruction& in) {
  return (in.prim >= Prim::Add && in.prim <= Prim::Round && in.prim != Prim::Fma) ||
         in.prim == Prim::MinOrNan || in.prim == Prim::MaxOrNan || in.prim == Prim::Select ||
         calls(in, Function::exp) || calls(in, Function::tanh);
}

// The entry of ShortNans for the F32 `id`, if it has one.
std::optional<std::set<Id>> follow_nans(const IndexedProgram& program, Id loop, Id id,
                                        const ShortNans& known) {
  const Instruction& in = program.code[id];
  if (makes_only_short_nans(program, in)) return std::set<Id>{};
  if (id < loop) return std::set{id};
  if (!hands_nans_on(in)) return std::nullopt;
  std::set<Id> scalars;
  for (const Id operand : {in.a, in.b, in.c}) {
    if (operand == kNone || program.code[operand].type == Type::Bool) continue;
    if (!known.contains(operand)) return std::nullopt;
    scalars.insert(known.at(operand).begin(), known.at(operand).end());
  }
  return scalars;
}

struct Match {
  std::vector<Id> roundings;
  std::set<Id> scalars;  // that must not be NaN
};

Match match(const IndexedProgram& program, Id loop) {
  Match found;
  ShortNans known;
  for (Id id = 0; id < program.end_of(loop); ++id) {
    const Instruction& in = program.code[id];
    if (in.type != Type::F32) continue;
    if (const auto scalars = follow_nans(program, loop, id, known)) known[id] = *scalars;
    if (id > loop && in.varying && calls(in, Function::round_to_bfloat16) && known.contains(in.a)) {
      found.roundings.push_back(id);
      found.scalars.insert(known[in.a].begin(), known[in.a].end());
    }
  }
  return found;
}

// Emitting.

Value emit(const Value& x) {
  const Value bits = bits_of(x);
  const Value raised = x.emitter->target.is_avx512()
                           ? select((bits & 0x10000) != 0, bits + 0x8000, bits + 0x7fff)
                           : bits + 0x7fff + ((bits >> 16) & 1);
  return bitcast(raised & 0xffff0000, Type::F32);
}

}  // namespace

void apply_bfloat_rounding(const Site& site, Replacements& found) {
  const auto [roundings, scalars] = match(site.program, site.loop);
  for (const Id id : roundings)
    found.in_main_loop[id] = [site, id] { return emit(site.values[site.program.code[id].a]); };
  for (const Id id : scalars)
    found.assumptions.emplace_back([site, id] { return is_not_nan(site.values[id]); });
}

}  // namespace sinter::jit
