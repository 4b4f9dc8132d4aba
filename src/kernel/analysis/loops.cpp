#include "kernel/analysis/loops.hpp"

namespace sinter::kernel {

IndexedProgram::IndexedProgram(const Program& program)
    : code(program.code), operands(program.operands), axis_count(program.axis_count) {
  links_.reserve(code.size());
  Id open = kNone;
  for (Id id = 0; id < size(); ++id) {
    if (code[id].prim == Prim::End) {
      links_[open].end = id;
      open = holder_of(open);
    }
    links_.push_back({open, id});
    if (is_loop(code[id])) open = id;
  }
}

std::vector<Id> IndexedProgram::held_by(Id loop) const {
  std::vector<Id> held;
  for (Id id = loop + 1; id < end_of(loop); id = end_of(id) + 1) held.push_back(id);
  return held;
}

std::vector<Id> IndexedProgram::held_by(Id loop, Prim prim) const {
  std::vector<Id> held = held_by(loop);
  std::erase_if(held, [&](Id id) { return code[id].prim != prim; });
  return held;
}

}  // namespace sinter::kernel
