// The control flow of a VectorLoop.
//
// The body is written twice. The main loop takes whole chunks of several vectors. The narrow loop
// takes one vector or less at a time: the lanes before an aligned address, those left at the end,
// and any chunk in which the main loop meets a rare case. So only the narrow loop holds masks and
// careful code, and the main loop calls nothing.
#pragma once

#include "jit/llvm/control.hpp"

namespace sinter::jit {

struct ChunkedLoop {
  Shape shape;  ///< of the main loop's chunks
  Value begin, end;
  /// Runs first if there is a whole chunk to do, and gives the lane at which the main loop starts.
  Computation prepare;
  /// Each takes the number of its chunk's first lane, and finds the rest in Emitter::chunk.
  std::function<void(const Value&)> main, narrow;
};

void emit_chunks(const ChunkedLoop& loop);

}  // namespace sinter::jit
