// Sorting, and what is made of it. Most functions are rows of sorting.def.
#pragma once

#include "tensor.hpp"

namespace sinter {

#define SINTER_FUNCTION(Result, name, ...) \
  SINTER_API Result name(TensorArg x __VA_OPT__(, ) __VA_ARGS__);
#include "sorting.def"
#undef SINTER_FUNCTION

enum class Side { Left, Right };

/// Where each value would go in the ascending last dimension of `sorted`: to the given side of the
/// elements that equal it. `sorted` is a vector, or has the leading sizes of `values`. Both are
/// evaluated.
SINTER_API Tensor searchsorted(TensorArg sorted, TensorOrScalar values, Side side = Side::Left);

}  // namespace sinter
