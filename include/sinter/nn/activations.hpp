// Activations. The elementwise ones return expressions, as `relu` does.
#pragma once

#include <utility>

#include "../reductions.hpp"
#include "../tensor.hpp"

namespace sinter::detail {

/// Throws a ValueError, naming `op`, unless the setting is `valid`.
SINTER_API void check_setting(const char* op, const char* name, Scalar value, bool valid,
                              const char* wanted);

}  // namespace sinter::detail

namespace sinter::nn {

using sinter::gelu;
using sinter::gelu_tanh;
using sinter::leaky_relu;
using sinter::log_softmax;
using sinter::relu;
using sinter::sigmoid;
using sinter::silu;
using sinter::softmax;
using sinter::softplus;
using sinter::tanh;

/// `x` where that is positive, and else `alpha * (exp(x) - 1)`.
template <detail::Array A>
auto elu(A&& x, double alpha = 1) {
  return detail::apply(detail::Op::elu, std::forward<A>(x), alpha, 1, 1);
}

/// `elu`, scaled so that it keeps a mean of 0 and a variance of 1.
template <detail::Array A>
auto selu(A&& x) {
  return detail::apply(detail::Op::elu, std::forward<A>(x), 1.6732632423543772, 1.0507009873554805,
                       1);
}

/// `x` where that is positive, and else `alpha * (exp(x / alpha) - 1)`.
template <detail::Array A>
auto celu(A&& x, double alpha = 1) {
  detail::check_setting("celu", "alpha", alpha, alpha != 0, "any other number");
  return detail::apply(detail::Op::elu, std::forward<A>(x), alpha, 1, 1 / alpha);
}

/// `x * tanh(softplus(x))`.
template <detail::Array A>
auto mish(A&& x) {
  return detail::apply(detail::Op::mish, std::forward<A>(x));
}

/// `log(sigmoid(x))`.
template <detail::Array A>
auto logsigmoid(A&& x) {
  return detail::apply(detail::Op::logsigmoid, std::forward<A>(x));
}

/// `clamp(x + 3, 0, 6) / 6`.
template <detail::Array A>
auto hardsigmoid(A&& x) {
  return detail::apply(detail::Op::hardsigmoid, std::forward<A>(x));
}

/// `x * hardsigmoid(x)`.
template <detail::Array A>
auto hardswish(A&& x) {
  return detail::apply(detail::Op::hardswish, std::forward<A>(x));
}

/// 0 where `abs(x) <= lambda`, and else `x`.
template <detail::Array A>
auto hardshrink(A&& x, double lambda = 0.5) {
  return detail::apply(detail::Op::hardshrink, std::forward<A>(x), lambda);
}

/// `x`, moved towards 0 by up to `lambda`.
template <detail::Array A>
auto softshrink(A&& x, double lambda = 0.5) {
  detail::check_setting("softshrink", "lambda", lambda, lambda >= 0, "0 or more");
  return detail::apply(detail::Op::softshrink, std::forward<A>(x), lambda);
}

/// `value` where `x <= limit`, and else `x`.
template <detail::Array A>
auto threshold(A&& x, Scalar limit, Scalar value) {
  return detail::apply(detail::Op::threshold, std::forward<A>(x), limit, value);
}

/// `clamp`, which keeps the dtype: an integer tensor drops the fractions of the bounds.
SINTER_API Tensor hardtanh(TensorArg x, Scalar lo = -1, Scalar hi = 1);
/// `hardtanh(x, 0, 6)`.
SINTER_API Tensor relu6(TensorArg x);
/// `x / (1 + abs(x))`.
SINTER_API Tensor softsign(TensorArg x);
/// `x - tanh(x)`.
SINTER_API Tensor tanhshrink(TensorArg x);
/// `leaky_relu` with the slopes in `weight`: one, or one for each channel in dimension 1.
SINTER_API Tensor prelu(TensorArg x, TensorArg weight);
/// The first half of `x` along `dim`, times the sigmoid of the second.
SINTER_API Tensor glu(TensorArg x, int64_t dim = -1);
/// `softmax(-x, dim)`.
SINTER_API Tensor softmin(TensorArg x, int64_t dim);

}  // namespace sinter::nn
