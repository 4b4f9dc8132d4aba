#include "kernel/passes/strip_mining.hpp"

#include "kernel/passes/rewriter.hpp"

namespace sinter::kernel {

bool can_strip_mine(const IndexedProgram& program, Id loop) {
  return program.holder_of(loop) != kNone && program.held_by(loop, Prim::Accumulate).empty();
}

StripMined strip_mine(const Program& program, Id loop, int lanes) {
  const IndexedProgram source(program);
  Rewriter out(program);
  out.copy(0, loop);

  Instruction strip = source.code[loop];
  const Id begin = out.placed(strip.a), end = out.placed(strip.b);
  const Id length = out.constant(Type::I64, lanes);
  const Id strips = out.append(
      {.prim = Prim::Loop, .type = Type::I64, .slot = kNoAxis, .a = begin, .b = end, .c = length});
  strip.a = strips;
  strip.b = out.append(Prim::Min, Type::I64, out.append(Prim::Add, Type::I64, strips, length), end);
  const Id moved = out.append(strip);
  out.replace(loop, moved);

  const Id after = source.end_of(loop) + 1;
  out.copy(loop + 1, after);
  out.append({.prim = Prim::End, .a = strips});
  out.copy(after, source.size());
  return {std::move(out).finish(), moved};
}

}  // namespace sinter::kernel
