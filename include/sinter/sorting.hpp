// Sorting, and what is made of it. Most functions are rows of sorting.def.
#pragma once

#include "tensor.hpp"

namespace sinter {

/// What `unique` and `unique_consecutive` give. A tensor that was not asked for is not defined.
struct UniqueElements {
  Tensor values;
  Tensor inverse;  ///< for each element of the input, its place in `values`
  Tensor counts;   ///< for each of `values`, how often it came
};

#define SINTER_FUNCTION(Result, name, ...) \
  SINTER_API Result name(TensorArg x __VA_OPT__(, ) __VA_ARGS__);
#include "sorting.def"
#undef SINTER_FUNCTION

SINTER_API Tensor isin(Scalar element, TensorArg test_elements, bool assume_unique = false,
                       bool invert = false);

enum class Side { Left, Right };

/// Where each value would go in the ascending last dimension of `sorted`: to the given side of the
/// elements that equal it. `sorted` is a vector, or has the leading sizes of `values`. Both are
/// evaluated.
SINTER_API Tensor searchsorted(TensorArg sorted, TensorOrScalar values, Side side = Side::Left);
/// The same for a `sequence` that the indices `sorter` would sort, as those of `argsort` do.
SINTER_API Tensor searchsorted(TensorArg sequence, TensorOrScalar values, Side side,
                               TensorArg sorter);

}  // namespace sinter
