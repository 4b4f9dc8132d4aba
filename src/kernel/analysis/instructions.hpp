// Questions about a single instruction.
#pragma once

#include "kernel/program.hpp"

namespace sinter::kernel {

inline bool is_loop(const Instruction& in) {
  return in.prim == Prim::Loop || in.prim == Prim::VectorLoop;
}

inline bool is_access(const Instruction& in) {
  return in.prim == Prim::Load || in.prim == Prim::Store;
}

/// Whether it only has an effect, so that no other instruction can name it.
inline bool is_statement(const Instruction& in) {
  return in.prim == Prim::End || in.prim == Prim::Store || in.prim == Prim::Fault ||
         in.prim == Prim::Assign || in.prim == Prim::Scatter;
}

/// Whether only its operands limit where it can stand.
inline bool is_pure(const Instruction& in) {
  return in.prim < Prim::Loop || is_arithmetic(in.prim);
}

/// The hint of a VectorLoop, or 0.
inline int few_lanes_of(const Instruction& loop) { return static_cast<int>(loop.immediate); }

inline bool calls(const Instruction& in, Function function) {
  return in.prim == Prim::Call && static_cast<Function>(in.immediate) == function;
}

inline bool uses_divider(const Instruction& in) {
  return is_float(in.type) && (in.prim == Prim::Div || in.prim == Prim::Sqrt);
}

/// Whether `in` consumes the value `id`. An End names its loop, but does not consume the counter.
inline bool uses(const Instruction& in, Id id) {
  return in.prim != Prim::End && (in.a == id || in.b == id || in.c == id);
}

/// Of an Accumulate or a Scatter.
inline Combine combine_of(const Instruction& in) { return static_cast<Combine>(in.immediate); }

}  // namespace sinter::kernel
