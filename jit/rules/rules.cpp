#include "jit/rules/rules.hpp"

#include "jit/llvm/operators.hpp"

namespace sinter::jit {

Value Replacements::emit_assumptions(Emitter& emitter) const {
  Value all = emitter.constant(Type::Bool, 1);
  for (const Computation& assumption : assumptions) all = all & assumption();
  return all;
}

Value Replacements::emit(const Emitter& emitter, Id id) const {
  if (everywhere.contains(id)) return everywhere.at(id)();
  const bool is_main_loop = !emitter.chunk.size;
  return is_main_loop && in_main_loop.contains(id) ? in_main_loop.at(id)() : Value{};
}

Replacements apply_rules(const Site& site) {
  Replacements found;
  for (const auto apply : {apply_reciprocal_division, apply_bfloat_rounding, apply_ordinary_bounds,
                           apply_clamped_conversion, apply_short_offsets, apply_short_positions,
                           apply_settled_choices})
    apply(site, found);
  return found;
}

}  // namespace sinter::jit
