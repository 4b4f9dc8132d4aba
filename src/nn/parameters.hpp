// What layers check of their input, and the weights and biases that they may do without.
#pragma once

#include <sinter/tensor.hpp>

#include "support/check.hpp"

namespace sinter::nn {

/// Throws unless it is a floating one.
inline DType floating_dtype_of(const char* op, const TensorLike& x) {
  SINTER_CHECK(is_floating_point(x.dtype()), TypeError,
               "{}: needs a floating dtype, not {}; convert with to(DType::Float32)", op,
               x.dtype());
  return x.dtype();
}

/// Throws if `bias` is given and is not of `dtype`.
inline void check_bias_dtype(const char* op, const Tensor& bias, DType dtype) {
  SINTER_CHECK(!bias.defined() || bias.dtype() == dtype, TypeError,
               "{}: the input is {} but the bias is {}; convert them to one dtype with to()", op,
               dtype, bias.dtype());
}

/// `values` times `weight`, if that is given, in the dtype of `values`.
inline Tensor times_weight(Tensor values, const Tensor& weight) {
  if (!weight.defined()) return values;
  const DType wide = values.dtype();
  return std::move(values) * weight.to(wide);
}

/// `sums` plus `bias`, if that is given, in the dtype of `sums`.
inline Tensor plus_bias(Tensor sums, const Tensor& bias) {
  if (!bias.defined()) return sums;
  const DType wide = sums.dtype();
  return std::move(sums) + bias.to(wide);
}

}  // namespace sinter::nn
