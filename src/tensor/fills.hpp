// One value for many elements.
#pragma once

#include <sinter/tensor.hpp>

namespace sinter::detail {

/// `value` as a tensor of `dtype` with no dimensions. Throws unless it has none, and fits.
Tensor fill_element(const char* op, TensorOrScalar value, DType dtype);

/// Writes `value` where `mask` holds, in one kernel.
void fill_where(const char* op, const Tensor& destination, TensorArg mask, TensorOrScalar value);

}  // namespace sinter::detail
