// Cheaper ways to the same bits that show only in the neighbourhood of an instruction.
#pragma once

#include "jit/loops/loop_plan.hpp"
#include "jit/memory/operands.hpp"
#include "jit/rules/bfloats.hpp"
#include "jit/rules/clamps.hpp"
#include "jit/rules/reciprocals.hpp"

namespace sinter::jit {

/// Those of one VectorLoop. Some assume that its scalars are ordinary, and serve only its main
/// part.
class Shortcuts {
 public:
  /// Writes the scalars that it needs, so make it right before the loop. `values` has one for each
  /// instruction.
  Shortcuts(Emitter& emitter, const Program& program, Id loop, const LoopPlan& plan,
            Operands& operands, const std::vector<Value>& values);

  /// A scalar Bool: whether the main part may run.
  Value hold() const;
  /// The instruction's value if there is such a way, or else nothing.
  Value take(Id id) const;

 private:
  const Instruction& at(Id id) const { return program_.code[id]; }
  Value take_in_main_part(Id id) const;
  Value add_zero(const Instruction& in) const;
  Value compare_position(const Instruction& in) const;
  Value skip_flooring(const Instruction& in) const;
  bool tests_scalars_for_nans(Id condition) const;

  Emitter& emitter_;
  const Program& program_;
  Id loop_;

  Operands& operands_;
  const std::vector<Value>& values_;
  Reciprocals reciprocals_;
  BFloats bfloats_;
  Clamps clamps_;
  std::set<Id> false_conditions_;
};

}  // namespace sinter::jit
