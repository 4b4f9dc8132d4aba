// How a VectorLoop maps onto registers.
#pragma once

#include "emitter.hpp"

namespace sinter::jit {

inline bool is_loop(const Instruction& in) {
  return in.prim == Prim::Loop || in.prim == Prim::VectorLoop;
}

/// The place of a loop's End.
Id end_of(const Program& program, Id loop);

struct LoopPlan {
  /// The chunk of the main loop. Its number of parts is a power of two.
  Shape shape;
  /// Whether the loop would wait for the divider, so that `divide_by_reciprocal` pays.
  bool spares_divider = false;
};

LoopPlan plan_loop(const Program& program, Id loop, Target target);

}  // namespace sinter::jit
