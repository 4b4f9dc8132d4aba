// What elementwise.hpp needs beyond the op table.
#include "graph/graph.hpp"
#include "rules/broadcast.hpp"
#include "rules/promotion.hpp"
#include "runtime/float_mode.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"

namespace sinter {
namespace {

Tensor closeness(const char* op, const TensorLike& a, const TensorLike& b, double rtol, double atol,
                 bool equal_nan) {
  rules::broadcast_sizes(op, graph::layout_of(op, a).sizes, graph::layout_of(op, b).sizes);
  SINTER_CHECK(a.dtype() == b.dtype(), TypeError,
               "{}: needs tensors of one dtype, not {} and {}; convert one with to()", op,
               a.dtype(), b.dtype());
  SINTER_CHECK(rtol >= 0 && atol >= 0, ValueError, "{}: rtol {} and atol {} must be 0 or more", op,
               rtol, atol);
  const Tensor x(a), y(b);
  Tensor close = x == y;
  if (equal_nan) close = close | (isnan(x) & isnan(y));
  if (rtol == 0 && atol == 0) return close;
  const DType inexact = rules::floating_dtype(x.dtype());
  const Tensor reference = y.to(inexact), error = abs(x.to(inexact) - reference);
  return close | (isfinite(error) & (error <= atol + abs(rtol * reference)));
}

}  // namespace

detail::Op detail::clamp_op(Bound&& lo, Bound&& hi, TensorOrScalar (&operands)[3]) {
  SINTER_CHECK(lo || hi, ValueError, "clamp: neither bound is given; pass at least one");
  const Op op = !hi ? Op::clamp_min : !lo ? Op::clamp_max : Op::clamp;
  if (lo) operands[1] = *std::move(lo);
  if (hi) operands[op == Op::clamp ? 2 : 1] = *std::move(hi);
  return op;
}

double detail::largest_finite(DType dtype) {
  return rules::is_integral(dtype) ? 0 : rules::largest_finite(dtype);
}

// By squaring, since the C library's `pow` differs between machines. It is exact up to 10^22.
double detail::power_of_ten(int64_t exponent) {
  const runtime::StandardFloatMode mode;
  double power = 1;
  for (double square = 10; exponent > 0; exponent /= 2, square *= square)
    if (exponent % 2) power *= square;
  return power;
}

Tensor logit(TensorArg x, double eps) {
  const DType dtype = rules::floating_dtype(x->dtype());
  detail::check_ordered("logit", dtype);
  return detail::compose([&]() -> Tensor {
    const Tensor p = Tensor(std::move(x)).to(dtype);
    return eps < 0 ? Tensor(logit(p)) : logit(where(p < eps, eps, clamp_max(p, 1 - eps)));
  });
}

Tensor positive(TensorArg x) {
  SINTER_CHECK(x->dtype() != DType::Bool, TypeError,
               "positive: is not defined for Bool; convert the operand with to()");
  return Tensor(std::move(x));
}

DType result_type(const TensorOrScalar& a, const TensorOrScalar& b) {
  const TensorOrScalar operands[] = {a, b};
  return detail::common_dtype("result_type", operands);
}

Tensor isclose(TensorArg a, TensorArg b, double rtol, double atol, bool equal_nan) {
  const graph::Composite composite;
  return composite.finish(closeness("isclose", *a, *b, rtol, atol, equal_nan));
}

bool allclose(TensorArg a, TensorArg b, double rtol, double atol, bool equal_nan) {
  const graph::Composite composite;
  return closeness("allclose", *a, *b, rtol, atol, equal_nan).all().item<bool>();
}

bool equal(TensorArg a, TensorArg b) {
  if (graph::layout_of("equal", *a).sizes != graph::layout_of("equal", *b).sizes) return false;
  return eq(std::move(a), std::move(b)).all().item<bool>();
}

}  // namespace sinter
