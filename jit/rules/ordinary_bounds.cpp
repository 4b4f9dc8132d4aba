// MinOrNan and MaxOrNan by a scalar as plain Min and Max, once the scalar is known not to be NaN.
#include <set>

#include "jit/llvm/operators.hpp"
#include "jit/rules/rules.hpp"

namespace sinter::jit {
namespace {

// Matching.

std::vector<Id> match(const IndexedProgram& program, Id loop) {
  std::vector<Id> matches;
  for (Id id = loop + 1; id < program.end_of(loop); ++id) {
    const Instruction& in = program.code[id];
    if ((in.prim == Prim::MinOrNan || in.prim == Prim::MaxOrNan) && in.varying && in.a < loop)
      matches.push_back(id);
  }
  return matches;
}

// Emitting.

Value emit(const Instruction& in, const std::vector<Value>& values) {
  const Value &bound = values[in.a], &x = values[in.b];
  return in.prim == Prim::MinOrNan ? min(bound, x) : max(bound, x);
}

}  // namespace

void apply_ordinary_bounds(const Site& site, Replacements& found) {
  std::set<Id> bounds;
  for (const Id id : match(site.program, site.loop)) {
    found.in_main_loop[id] = [site, id] { return emit(site.program.code[id], site.values); };
    bounds.insert(site.program.code[id].a);
  }
  for (const Id id : bounds)
    found.assumptions.emplace_back([site, id] { return is_not_nan(site.values[id]); });
}

}  // namespace sinter::jit
