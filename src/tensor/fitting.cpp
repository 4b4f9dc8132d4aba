// The ops that compare or pick, when a lone operand lies outside the common dtype. The call becomes
// one that gives the right answer from values in range, or is refused; no kernel gets wider.
#include <algorithm>
#include <cmath>

#include "graph/graph.hpp"
#include "rules/promotion.hpp"
#include "tensor/compose.hpp"
#include "tensor/lone.hpp"

namespace sinter::detail {
namespace {

using ops::Overflow;

constexpr size_t kMostOperands = 3;

bool is_test(Op op) { return ops::row_of(op).rule == ops::Rule::Test; }

// The operands from this one on are converted to the common dtype.
size_t first_value(Op op) { return op == Op::where ? 1 : 0; }

// Every dtype has room for the small numbers that most lone operands are.
bool fits_any_dtype(const TensorOrScalar& x) {
  if (!x.is_number()) return x->defined() && x->dim() > 0;
  return x.number().real() >= 0 && x.number().real() <= INT8_MAX && x.number().imag() == 0;
}

bool may_overflow(const TensorOrScalar& x, DType dtype) {
  if (x.is_number()) return !rules::fits(x.number(), dtype);
  return !rules::always_fits(x->dtype(), dtype) && x->dim() == 0;
}

struct Call {
  Op op;
  Scalar operand;
};

// Nothing lies between a value above the range and the range's end, so `x < value` is `x <= end`
// and `x >= value` is `x > end`. `rises` says that the left operand is the lesser for a finite `x`.
Call ordering(bool asks_less, bool rises, const Lone& lone) {
  if (asks_less) return {rises ? Op::le : Op::lt, lone.nearest()};
  return {rises ? Op::gt : Op::ge, lone.nearest()};
}

// A test with the same answers as `op`, whose operand at `position` overflows `dtype`.
Call equivalent_test(Op op, size_t position, const Lone& lone, DType dtype) {
  const bool rises = (lone.overflow() == Overflow::Above) == (position == 1);
  switch (op) {
    case Op::lt:
    case Op::le: return ordering(true, rises, lone);
    case Op::gt:
    case Op::ge: return ordering(false, rises, lone);
    case Op::eq:
    case Op::ne:
      // No float equals a NaN, and every integer is on the same side of the value.
      if (!rules::is_integral(dtype)) return {op, NAN};
      return ordering(rises == (op == Op::ne), rises, lone);
    default: return {op, true};  // the logical ops, which ask only whether it is zero
  }
}

// Whether `op` never picks a value that overflows this way, so that the range's end does as well.
bool is_never_picked(Op op, size_t position, Overflow overflow) {
  if (op == Op::where) return false;
  const bool is_ceiling = op == Op::minimum || op == Op::fmin || op == Op::clamp_max ||
                          (op == Op::clamp && position == 2);
  return is_ceiling == (overflow == Overflow::Above);
}

// It is rare, and kept out of the usual case's way.
[[gnu::noinline]] void build_from_stand_ins(TensorLike& expression, int room, Op op,
                                            std::span<TensorOrScalar> operands, DType dtype) {
  const char* name = ops::name_of(op);
  std::optional<Lone> lones[kMostOperands];
  Tensor ends[kMostOperands];
  for (size_t i = first_value(op); i < operands.size(); ++i) {
    if (!may_overflow(operands[i], dtype)) continue;
    const bool is_number = operands[i].is_number();
    Lone& lone = lones[i].emplace(std::move(operands[i]), dtype);
    if (lone.overflow() == Overflow::None) {
      operands[i] = std::move(lone).operand();
    } else if (is_test(op)) {
      const Call call = equivalent_test(op, i, lone, dtype);
      op = call.op;
      operands[i] = call.operand;
    } else {
      // As in PyTorch, clamp refuses a number even where it would have no effect.
      const bool is_setting = is_number && ops::row_of(op).rule == ops::Rule::Bound;
      if (is_setting || !is_never_picked(op, i, lone.overflow())) lone.check_fits(name);
      ends[i] = graph::copy(lone.nearest(), make_layout(name, IntList()), dtype);
      operands[i] = ends[i];
    }
  }
  build(expression, room, op, operands.data(), static_cast<int>(operands.size()));
}

}  // namespace

void build_fitted(TensorLike& expression, int room, Op op, TensorOrScalar* operands, int count) {
  const std::span given(operands, count), values = given.subspan(first_value(op));
  if (std::ranges::all_of(values, fits_any_dtype))
    return build(expression, room, op, operands, count);
  const DType dtype = common_dtype(ops::name_of(op), values);
  // A float that is picked is rounded, if need be to an infinity. `build` refuses another domain.
  const bool matters = (is_test(op) || rules::is_integral(dtype)) &&
                       ops::holds(ops::row_of(op).domain, rules::category_of(dtype));
  if (matters && std::ranges::any_of(values, [&](const auto& x) { return may_overflow(x, dtype); }))
    return build_from_stand_ins(expression, room, op, given, dtype);
  build(expression, room, op, operands, count);
}

}  // namespace sinter::detail
