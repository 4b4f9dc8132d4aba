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

inline Combine combine_of(const Instruction& accumulate) {
  return static_cast<Combine>(accumulate.immediate);
}

}  // namespace sinter::kernel
