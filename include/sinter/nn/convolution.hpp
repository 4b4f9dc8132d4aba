// Convolutions. They are lazy, and have the same bits everywhere.
//
// `x` is [batch, channels, space...], or has no batch. `bias` has an element for each channel of
// the result. `stride`, `padding` and `dilation` are one integer, or one for each dimension of
// space. The result is channels-last if `x` or `weight` is.
#pragma once

#include <cstdint>

#include "../tensor.hpp"

namespace sinter::nn {

enum class Padding {
  Valid,  ///< none
  Same,   ///< as much as keeps the sizes, with an odd element at the end. The stride must be 1
};

// `weight` is [result channels, channels / groups, kernel...].

SINTER_API Tensor conv1d(TensorArg x, TensorArg weight, const Tensor& bias = {},
                         const IntList& stride = 1, const IntList& padding = 0,
                         const IntList& dilation = 1, int64_t groups = 1);
SINTER_API Tensor conv2d(TensorArg x, TensorArg weight, const Tensor& bias = {},
                         const IntList& stride = 1, const IntList& padding = 0,
                         const IntList& dilation = 1, int64_t groups = 1);
SINTER_API Tensor conv3d(TensorArg x, TensorArg weight, const Tensor& bias = {},
                         const IntList& stride = 1, const IntList& padding = 0,
                         const IntList& dilation = 1, int64_t groups = 1);

SINTER_API Tensor conv1d(TensorArg x, TensorArg weight, const Tensor& bias, const IntList& stride,
                         Padding padding, const IntList& dilation = 1, int64_t groups = 1);
SINTER_API Tensor conv2d(TensorArg x, TensorArg weight, const Tensor& bias, const IntList& stride,
                         Padding padding, const IntList& dilation = 1, int64_t groups = 1);
SINTER_API Tensor conv3d(TensorArg x, TensorArg weight, const Tensor& bias, const IntList& stride,
                         Padding padding, const IntList& dilation = 1, int64_t groups = 1);

// Each element of `x` adds a copy of the kernel to the result, `stride` apart. `padding` is cut
// from both ends of that, and `output_padding` lengthens the far one. `weight` is [channels, result
// channels / groups, kernel...].

SINTER_API Tensor conv_transpose1d(TensorArg x, TensorArg weight, const Tensor& bias = {},
                                   const IntList& stride = 1, const IntList& padding = 0,
                                   const IntList& output_padding = 0, int64_t groups = 1,
                                   const IntList& dilation = 1);
SINTER_API Tensor conv_transpose2d(TensorArg x, TensorArg weight, const Tensor& bias = {},
                                   const IntList& stride = 1, const IntList& padding = 0,
                                   const IntList& output_padding = 0, int64_t groups = 1,
                                   const IntList& dilation = 1);
SINTER_API Tensor conv_transpose3d(TensorArg x, TensorArg weight, const Tensor& bias = {},
                                   const IntList& stride = 1, const IntList& padding = 0,
                                   const IntList& output_padding = 0, int64_t groups = 1,
                                   const IntList& dilation = 1);

/// The windows of images as columns: [batch, channels * kernel elements, windows].
SINTER_API Tensor unfold(TensorArg x, const IntList& kernel, const IntList& dilation = 1,
                         const IntList& padding = 0, const IntList& stride = 1);
/// Adds such columns back into images whose rows and columns are `sizes`.
SINTER_API Tensor fold(TensorArg x, const IntList& sizes, const IntList& kernel,
                       const IntList& dilation = 1, const IntList& padding = 0,
                       const IntList& stride = 1);

}  // namespace sinter::nn
