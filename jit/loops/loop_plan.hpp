// How a VectorLoop maps onto registers.
#pragma once

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

struct LoopPlan {
  /// The chunk of the main loop. Its number of parts is a power of two.
  Shape shape;
  /// Whether the loop would wait for the divider, so that Reciprocals pay.
  bool spares_divider = false;
};

LoopPlan plan_loop(const Program& program, Id loop, Target target);

}  // namespace sinter::jit
