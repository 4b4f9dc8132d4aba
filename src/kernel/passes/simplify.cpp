#include "kernel/passes/simplify.hpp"

#include "kernel/passes/rewriter.hpp"

namespace sinter::kernel {
namespace {

bool is_zero(const Instruction& in) { return in.prim == Prim::Constant && in.immediate == 0; }

bool is_never_minus_zero(const Instruction& in) {
  return in.prim == Prim::Abs || (in.prim == Prim::Mul && in.a == in.b);
}

// The operand that has the same bits as `in`, or kNone.
Id equal_operand(const Program& program, const Instruction& in) {
  if (in.prim != Prim::Add) return kNone;
  const Instruction &a = program.code[in.a], &b = program.code[in.b];
  if (is_zero(a) && is_never_minus_zero(b)) return in.b;
  return is_zero(b) && is_never_minus_zero(a) ? in.a : kNone;
}

}  // namespace

Program simplify(const Program& program) {
  Rewriter out(program);
  for (Id id = 0; id < std::ssize(program.code); ++id) {
    if (const Id equal = equal_operand(program, program.code[id]); equal != kNone)
      out.replace(id, out.placed(equal));
    else
      out.copy(id);
  }
  return std::move(out).finish();
}

}  // namespace sinter::kernel
