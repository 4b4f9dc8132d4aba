// Reductions, running totals and matrix products. Most are rows of reductions.def.
//
// All but complex `prod` and `cumprod` are lazy, and fuse with what feeds them and with what
// consumes them row by row.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "tensor.hpp"

namespace sinter {

struct MinAndMax {
  Tensor min, max;
};
struct VarAndMean {
  Tensor var, mean;
};
struct StddevAndMean {
  Tensor stddev, mean;
};

#define SINTER_FUNCTION(Result, name, ...) \
  SINTER_API Result name(TensorArg x __VA_OPT__(, ) __VA_ARGS__);
#include "reductions.def"
#undef SINTER_FUNCTION

SINTER_API Tensor count_nonzero(TensorArg x, const IntList& dims = {});

/// Of two tensors: `maximum` and `minimum`.
template <detail::Array A, detail::Array B>
auto max(A&& a, B&& b) {
  return maximum(std::forward<A>(a), std::forward<B>(b));
}
template <detail::Array A, detail::Array B>
auto min(A&& a, B&& b) {
  return minimum(std::forward<A>(a), std::forward<B>(b));
}
// For two const tensors std::max would be a better match than the templates.
SINTER_API Tensor max(const Tensor& a, const Tensor& b);
SINTER_API Tensor min(const Tensor& a, const Tensor& b);

/// Of two vectors.
SINTER_API Tensor outer(TensorArg a, TensorArg b);

enum class MatmulMode {
  Fastest,       ///< a large plain product may go to BLAS, whose last bits depend on the CPU
  Reproducible,  ///< the same bits everywhere
};

/// The matrix product over the last two dimensions; the others broadcast. A vector is a row on the
/// left and a column on the right.
SINTER_API Tensor matmul(TensorArg a, TensorArg b, MatmulMode mode = MatmulMode::Fastest);

/// Whether `matmul` can use BLAS. Asking loads it.
SINTER_API bool blas_available();

}  // namespace sinter
