// The weights and biases that a layer may do without.
#pragma once

#include <sinter/tensor.hpp>

#include "support/check.hpp"

namespace sinter::nn {

/// Throws if `bias` is given and is not of `dtype`.
inline void check_bias_dtype(const char* op, const Tensor& bias, DType dtype) {
  SINTER_CHECK(!bias.defined() || bias.dtype() == dtype, TypeError,
               "{}: the input is {} but the bias is {}; convert them to one dtype with to()", op,
               dtype, bias.dtype());
}

/// `sums` plus `bias`, if that is given, in the dtype of `sums`.
inline Tensor plus_bias(Tensor sums, const Tensor& bias) {
  if (!bias.defined()) return sums;
  const DType wide = sums.dtype();
  return std::move(sums) + bias.to(wide);
}

}  // namespace sinter::nn
