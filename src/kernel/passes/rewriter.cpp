#include "kernel/passes/rewriter.hpp"

namespace sinter::kernel {

Rewriter::Rewriter(const Program& source)
    : source_(source),
      result_{source.axis_count, source.scalar_count, source.operands, {}},
      placed_(source.code.size(), kNone) {}

Id Rewriter::append(const Instruction& in) {
  result_.code.push_back(in);
  return static_cast<Id>(result_.code.size()) - 1;
}

Id Rewriter::append(Prim prim, Type type, Id a, Id b) {
  return append({.prim = prim, .type = type, .varying = result_.code[a].varying, .a = a, .b = b});
}

Id Rewriter::copy(Id id) {
  Instruction in = source_.code[id];
  for (Id* operand : {&in.a, &in.b, &in.c})
    if (*operand != kNone) *operand = placed_[*operand];
  return placed_[id] = append(in);
}

void Rewriter::copy(Id first, Id end) {
  for (Id id = first; id < end; ++id) copy(id);
}

uint16_t Rewriter::add_operand(Operand operand) {
  result_.operands.push_back(std::move(operand));
  return static_cast<uint16_t>(result_.operands.size() - 1);
}

}  // namespace sinter::kernel
