#include "kernel/passes/interchange.hpp"

#include <algorithm>

#include "kernel/analysis/strides.hpp"

namespace sinter::kernel {
namespace {

// Whether each iteration of `loop`, or of a Loop inside it, reads or writes another row. Scratch is
// in the cache, and can be read in any order.
bool walks_down_rows(const IndexedProgram& program, Id loop, Id vector_loop) {
  return std::ranges::any_of(program.held_by(loop), [&](Id id) {
    const Instruction& in = program.code[id];
    if (in.prim == Prim::Loop) return walks_down_rows(program, id, vector_loop);
    return is_access(in) && program.operands[in.slot].role != Operand::Role::Scratch &&
           is_dense(stride_along(program, in, vector_loop)) &&
           stride_along(program, in, loop) == kAnyStride;
  });
}

void find_row_loops(const IndexedProgram& program, Id loop, Id vector_loop,
                    std::vector<Id>& found) {
  for (const Id inner : program.held_by(loop, Prim::Loop)) {
    // The planner puts the program's own rows inside only where that spares work.
    if (program.code[inner].slot == 0 || !walks_down_rows(program, inner, vector_loop)) continue;
    found.push_back(inner);
    find_row_loops(program, inner, vector_loop, found);
  }
}

}  // namespace

Split choose_interchange(const IndexedProgram& program, Id loop) {
  if (few_lanes_of(program.code[loop]) != 0) return {};
  Split split;
  find_row_loops(program, loop, loop, split.outside);
  return can_split(program, loop, split) ? split : Split{};
}

}  // namespace sinter::kernel
