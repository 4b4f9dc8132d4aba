// Sums, extremes and what is made of them. None is special to the planner: each is the formula that
// a user would write, and becomes one kernel by its structure.
#include <sinter/factories.hpp>
#include <sinter/reductions.hpp>

#include "rules/promotion.hpp"
#include "tensor/reduction.hpp"

namespace sinter {
namespace {

using detail::compose;
using detail::Reduction;
using detail::widened;
using kernel::Combine;

Tensor truth(const char* op, TensorArg x, const IntList& dims, bool keepdim, Combine how) {
  const Reduction over(op, *x, dims, keepdim);
  const DType dtype = over.dtype() == DType::UInt8 ? DType::UInt8 : DType::Bool;
  return compose(
      [&] { return over.result(over.combine(widened(std::move(x), DType::Bool), how), dtype); });
}

Tensor extreme(const char* op, TensorArg x, const IntList& dims, bool keepdim, Combine how) {
  const Reduction over(op, *x, dims, keepdim);
  over.need_real();
  over.need_elements();
  return compose(
      [&] { return over.result(over.combine(widened(std::move(x)), how), over.dtype()); });
}

// `finish` gets each element less its row's largest, which keeps every exponential at most 1.
template <class Finish>
Tensor from_shifted_rows(const char* op, TensorArg x, int64_t dim, Finish finish) {
  const Reduction over(op, *x, dim, true);
  const IntList sizes = x->sizes();
  if (x->numel() == 0) return graph::with_fault_of(empty(sizes, over.dtype()), {x});
  SINTER_CHECK(is_floating_point(over.dtype()), TypeError,
               "{}: needs a floating dtype, not {}; convert with to(DType::Float32)", op,
               over.dtype());
  return compose([&] {
    const Tensor values = widened(std::move(x));
    const Tensor shifted = values - over.combine(values, Combine::Max);
    return detail::reshape_result(op, finish(over, shifted), sizes, over.dtype());
  });
}

}  // namespace

Tensor sum(TensorArg x, const IntList& dims, bool keepdim) {
  const detail::Reduction over("sum", *x, dims, keepdim);
  const DType dtype = detail::total_dtype(over.dtype());
  return compose([&] { return over.result(over.sum(widened(std::move(x), dtype)), dtype); });
}

Tensor mean(TensorArg x, const IntList& dims, bool keepdim) {
  const detail::Reduction over("mean", *x, dims, keepdim);
  over.need_inexact();
  return compose(
      [&] { return over.result(over.sum(widened(std::move(x))) / over.count(), over.dtype()); });
}

Tensor count_nonzero(TensorArg x, const IntList& dims) {
  const detail::Reduction over("count_nonzero", *x, dims, false);
  return compose([&] {
    return over.result(over.sum(widened(std::move(x), DType::Bool).to(DType::Int64)), DType::Int64);
  });
}

Tensor any(TensorArg x, const IntList& dims, bool keepdim) {
  return truth("any", std::move(x), dims, keepdim, Combine::Max);
}

Tensor all(TensorArg x, const IntList& dims, bool keepdim) {
  return truth("all", std::move(x), dims, keepdim, Combine::Min);
}

Tensor amax(TensorArg x, const IntList& dims, bool keepdim) {
  return extreme("amax", std::move(x), dims, keepdim, Combine::Max);
}

Tensor amin(TensorArg x, const IntList& dims, bool keepdim) {
  return extreme("amin", std::move(x), dims, keepdim, Combine::Min);
}

Tensor max(TensorArg x) { return extreme("max", std::move(x), {}, false, Combine::Max); }
Tensor min(TensorArg x) { return extreme("min", std::move(x), {}, false, Combine::Min); }
Tensor max(const Tensor& a, const Tensor& b) { return maximum(a, b); }
Tensor min(const Tensor& a, const Tensor& b) { return minimum(a, b); }

Tensor logsumexp(TensorArg x, const IntList& dims, bool keepdim) {
  const detail::Reduction over("logsumexp", *x, dims, keepdim);
  const DType dtype = rules::floating_dtype(over.dtype());
  return compose([&] {
    const Tensor values = widened(std::move(x), dtype);
    const Tensor largest = over.combine(values.real(), Combine::Max);
    const Tensor shift = where(isinf(largest), 0, largest);
    return over.result(log(over.sum(exp(values - shift))) + shift, dtype);
  });
}

Tensor softmax(TensorArg x, int64_t dim) {
  return from_shifted_rows("softmax", std::move(x), dim,
                           [](const detail::Reduction& over, const Tensor& shifted) {
                             const Tensor weights = exp(shifted);
                             return weights * reciprocal(over.sum(weights));
                           });
}

Tensor log_softmax(TensorArg x, int64_t dim) {
  return from_shifted_rows("log_softmax", std::move(x), dim,
                           [](const detail::Reduction& over, const Tensor& shifted) {
                             return shifted - log(over.sum(exp(shifted)));
                           });
}

}  // namespace sinter
