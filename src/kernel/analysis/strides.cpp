#include "kernel/analysis/strides.hpp"

namespace sinter::kernel {
namespace {

Stride stride_on(const IndexedProgram& program, const Instruction& access, int axis) {
  return axis == kNoAxis ? Stride{0} : program.operands[access.slot].strides[axis];
}

}  // namespace

Stride stride_along(const IndexedProgram& program, const Instruction& access, Id loop) {
  return stride_on(program, access, program.code[loop].slot);
}

Id vector_loop_at(const IndexedProgram& program, Id loop) {
  while (loop != kNone && program.code[loop].prim != Prim::VectorLoop)
    loop = program.holder_of(loop);
  return loop;
}

int lane_axis_in(const IndexedProgram& program, Id loop) {
  const Id vector_loop = vector_loop_at(program, loop);
  if (vector_loop == kNone) return kNoAxis;
  const int axis = program.code[vector_loop].slot;
  for (Id inner = loop; inner != vector_loop; inner = program.holder_of(inner))
    if (program.code[inner].slot == axis) return kNoAxis;
  return axis;
}

Stride lane_stride_of(const IndexedProgram& program, Id access) {
  return stride_on(program, program.code[access], lane_axis_in(program, program.holder_of(access)));
}

}  // namespace sinter::kernel
