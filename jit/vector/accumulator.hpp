// The running state of a Prim::Accumulate.
#pragma once

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

/// Whether the result depends on the order of the terms.
bool is_ordered(const Instruction& accumulate);

/// What any Combine but Replace makes of two values.
Value combined(Combine how, const Value& a, const Value& b);

class Accumulator {
 public:
  /// For a Loop, where each lane of `shape` accumulates by itself.
  static Accumulator per_lane(Emitter& emitter, const Instruction& accumulate, Shape shape);
  /// For a VectorLoop whose widest chunks have `shape`.
  static Accumulator across_lanes(Emitter& emitter, const Instruction& accumulate, Shape shape);

  bool is_across_lanes() const { return across_; }

  /// Across lanes, `term` is for the current chunk.
  void add(const Value& term);
  /// Across lanes, a scalar.
  Value result() const;

 private:
  Accumulator(Emitter& emitter, const Instruction& accumulate, Shape shape, bool across);

  bool is_float_extremum() const { return is_float(identity_.type) && combine_ >= Combine::Min; }
  Value to_state(const Value& value) const;
  Value combine(const Value& a, const Value& b) const;
  Value fold(Value state) const;

  Emitter* emitter_;
  Combine combine_;
  bool across_;
  bool rotates_;
  Value identity_;
  Variable state_;
  Variable no_nan_;  // where `combine` loses NaNs
};

}  // namespace sinter::jit
