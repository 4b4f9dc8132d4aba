#include "jit/passes/nest.hpp"

namespace sinter::jit {

Id end_of(const Program& program, Id loop) {
  Id id = loop;
  while (program.code[id].prim != Prim::End || program.code[id].a != loop) ++id;
  return id;
}

std::vector<Id> held_by(const Program& program, Id loop) {
  std::vector<Id> held;
  for (Id id = loop + 1; program.code[id].prim != Prim::End; ++id) {
    held.push_back(id);
    if (is_loop(program.code[id])) id = end_of(program, id);
  }
  return held;
}

std::vector<Id> held_by(const Program& program, Id loop, Prim prim) {
  std::vector<Id> held = held_by(program, loop);
  std::erase_if(held, [&](Id id) { return program.code[id].prim != prim; });
  return held;
}

kernel::Stride stride_along(const Program& program, const Instruction& access, Id loop) {
  const int axis = program.code[loop].slot;
  return axis == kernel::kNoAxis ? 0 : program.operands[access.slot].strides[axis];
}

}  // namespace sinter::jit
