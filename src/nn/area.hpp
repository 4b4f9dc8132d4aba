#pragma once

#include <sinter/tensor.hpp>

namespace sinter::nn {

/// Adaptive average pooling of `rank` dimensions. `op` names the user's call.
Tensor mean_of_areas(const char* op, TensorArg x, size_t rank, const IntList& sizes);

}  // namespace sinter::nn
