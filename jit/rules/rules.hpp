// Rules: cheaper ways to the same bits, which show only in the neighbourhood of an instruction.
//
// Each has a file, whose first half matches and reads only the program. Its second half emits.
#pragma once

#include <map>
#include <vector>

#include "jit/llvm/control.hpp"
#include "jit/memory/operands.hpp"

namespace sinter::jit {

/// The VectorLoop that the rules are applied to.
struct Site {
  Emitter& emitter;
  const IndexedProgram& program;
  Id loop;
  Operands& operands;
  const std::vector<Value>& values;  ///< one for each instruction, as far as they are written
};

/// What the rules have found in one VectorLoop.
struct Replacements {
  /// Other ways to write some instructions. One may still decline, by giving no Value.
  std::map<Id, Computation> everywhere, in_main_loop;
  /// Scalar Bools that must hold for `in_main_loop`. Otherwise the narrow loop does all the work.
  std::vector<Computation> assumptions;

  Value emit_assumptions(Emitter& emitter) const;
  /// The instruction's value in the current chunk, or nothing if no rule gives it.
  Value emit(const Emitter& emitter, Id id) const;
};

/// Applies every rule. Some write scalars that they need, so call it right before the loop.
Replacements apply_rules(const Site& site);

void apply_bfloat_rounding(const Site& site, Replacements& found);
void apply_clamped_conversion(const Site& site, Replacements& found);
void apply_ordinary_bounds(const Site& site, Replacements& found);
void apply_reciprocal_division(const Site& site, Replacements& found);
void apply_settled_choices(const Site& site, Replacements& found);
void apply_short_offsets(const Site& site, Replacements& found);
void apply_short_positions(const Site& site, Replacements& found);

}  // namespace sinter::jit
