// The strides of an op's result. Ops differ only where a size is 0 or 1 or an operand is not dense,
// and there each follows the way that PyTorch happens to compute it.
#include <initializer_list>

#include "ops/ops.hpp"
#include "ops/rule.hpp"
#include "rules/broadcast.hpp"
#include "rules/formats.hpp"

namespace sinter::ops {
namespace {

// Whether a number at this position is a setting of the op, not a tensor of zero dimensions.
bool is_setting(Rule rule, size_t position) {
  switch (rule) {
    case Rule::Power:
    case Rule::Bound:
    case Rule::Tuned: return position > 0;
    case Rule::Scale:
    case Rule::Blend: return position > 1;
    default: return false;
  }
}

// An operand of another dtype counts as its converted copy, which is dense.
LayoutRef iterated(Op op, std::span<const Argument> arguments, const StepCode& resolved) {
  LayoutRef copies[detail::kMaxArity];
  const Layout* operands[detail::kMaxArity];
  size_t count = 0;
  for (size_t i = 0; i < resolved.arity; ++i) {
    const Argument& x = arguments[i];
    if (x.number && is_setting(row_of(op).rule, i)) continue;
    if (x.layout && x.dtype != resolved.takes[i]) copies[i] = preserved_layout(*x.layout);
    operands[count++] = copies[i] ? copies[i].get() : x.layout;
  }
  return rules::elementwise_layout(name_of(op), {operands, count});
}

// PyTorch builds isinf as `abs(x) == inf`, and isfinite as `(x == x) * (abs(x) != inf)`.
LayoutRef infinity_test(Op op, const Layout& x) {
  const auto of = [&](std::initializer_list<const Layout*> operands) {
    return rules::elementwise_layout(name_of(op), operands);
  };
  const LayoutRef unary = of({&x}), compared = of({unary.get(), nullptr});
  return op == Op::isinf ? compared : of({unary.get(), compared.get()});
}

}  // namespace

LayoutRef preserved_layout(const Layout& layout) { return rules::layout_like("to", layout); }

LayoutRef result_layout(Op op, std::span<const Argument> arguments, const StepCode& resolved) {
  const Argument& x = arguments.front();
  if (!x.layout) {
    const Layout* exponent = op == Op::pow ? arguments[1].layout : nullptr;
    return exponent ? make_layout("pow", exponent->sizes) : iterated(op, arguments, resolved);
  }
  switch (op) {
    case Op::convert:
    case Op::conj:
    case Op::nan_to_num: return preserved_layout(*x.layout);
    case Op::isinf:
    case Op::isfinite:
      return rules::is_integral(x.dtype) ? preserved_layout(*x.layout)
                                         : infinity_test(op, *x.layout);
    case Op::abs:
      return is_complex(x.dtype) ? preserved_layout(*x.layout) : iterated(op, arguments, resolved);
    case Op::angle:
      return is_complex(x.dtype) ? make_layout("angle", x.layout->sizes)
                                 : iterated(op, arguments, resolved);
    default: return iterated(op, arguments, resolved);
  }
}

}  // namespace sinter::ops
