// The activations that are no row of the op table.
#include <cmath>
#include <sinter/nn/activations.hpp>

#include "nn/parameters.hpp"
#include "rules/formats.hpp"
#include "tensor/geometry.hpp"
#include "tensor/reduction.hpp"

namespace sinter {

void detail::check_setting(const char* op, const char* name, Scalar value, bool valid,
                           const char* wanted) {
  SINTER_CHECK(valid, ValueError, "{}: {} is {}; it must be {}", op, name, value, wanted);
}

namespace nn {
namespace {

using detail::compose;
using detail::widened;

}  // namespace

Tensor hardtanh(TensorArg x, Scalar lo, Scalar hi) {
  SINTER_CHECK(x->dtype() != DType::Bool && !is_complex(x->dtype()), TypeError,
               "hardtanh: needs an integer or floating dtype, not {}; convert it with to()",
               x->dtype());
  SINTER_CHECK(lo.real() <= hi.real(), ValueError,
               "hardtanh: the bounds {} and {} are the wrong way round", lo, hi);
  const DType dtype = x->dtype();
  const auto fitted = [&](const Scalar& bound) -> Scalar {
    if (is_floating_point(dtype) || bound.is_integral()) return bound;
    return static_cast<int64_t>(std::fmin(std::fmax(bound.real(), -0x1p63), 0x1p62));
  };
  const LayoutRef layout = rules::layout_like("hardtanh", graph::layout_of("hardtanh", *x));
  return graph::copy(clamp(std::move(x), fitted(lo), fitted(hi)), layout, dtype);
}

Tensor relu6(TensorArg x) { return hardtanh(std::move(x), 0, 6); }

Tensor softsign(TensorArg x) {
  return compose([&]() -> Tensor {
    const Tensor values(std::move(x));
    return values / (abs(values) + 1);
  });
}

Tensor tanhshrink(TensorArg x) {
  return compose([&]() -> Tensor {
    const Tensor values(std::move(x));
    return values - tanh(values);
  });
}

Tensor prelu(TensorArg x, TensorArg weight) {
  const char* op = "prelu";
  floating_dtype_of(op, *x);
  const Layout& slopes = graph::layout_of(op, *weight);
  SINTER_CHECK(weight->dtype() == x->dtype(), TypeError,
               "{}: the input is {} but the weight is {}; convert it with to()", op, x->dtype(),
               weight->dtype());
  const int64_t channels = x->dim() > 1 ? x->size(1) : 1;
  SINTER_CHECK(slopes.rank() <= 1 && (slopes.numel == 1 || slopes.numel == channels), ShapeError,
               "{}: the weight has sizes {}; it needs one element, or one for each of {} channels",
               op, slopes.sizes, channels);
  IntList sizes = IntList::filled(x->dim(), 1);
  if (sizes.size() > 1) sizes[1] = slopes.numel;
  const LayoutRef layout = rules::layout_like(op, graph::layout_of(op, *x));
  return compose([&] {
    const Tensor values(std::move(x));
    return graph::copy(where(values > 0, values, values * weight->view(sizes)), layout,
                       values.dtype());
  });
}

Tensor glu(TensorArg x, int64_t dim) {
  floating_dtype_of("glu", *x);
  const int64_t length = x->sizes()[detail::existing_dim("glu", dim, x->dim())];
  SINTER_CHECK(length % 2 == 0, ShapeError, "glu: dimension {} has size {}, which has no halves",
               dim, length);
  const DType dtype = x->dtype();
  return compose([&]() -> Tensor {
    const std::vector<Tensor> halves = x->chunk(2, dim);
    return (widened(halves[0]) * sigmoid(widened(halves[1]))).to(dtype);
  });
}

Tensor softmin(TensorArg x, int64_t dim) {
  floating_dtype_of("softmin", *x);
  return compose([&] { return softmax(-std::move(x), dim); });
}

}  // namespace nn
}  // namespace sinter
