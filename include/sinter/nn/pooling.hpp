// The largest and the mean of each window of a signal, an image or a volume.
//
// An input has sizes {batch, channels, ...} or {channels, ...}, followed by the 1, 2 or 3 that are
// pooled. A list has one entry for each of those, or one for all. An empty `stride` is the kernel.
// With `ceil_mode`, a last window that reaches over the end counts too.
#pragma once

#include <cstdint>
#include <optional>

#include "../tensor.hpp"

namespace sinter::nn {

/// A NaN is larger than every number, and the padding is smaller.
SINTER_API Tensor max_pool1d(TensorArg x, const IntList& kernel, const IntList& stride = {},
                             const IntList& padding = 0, const IntList& dilation = 1,
                             bool ceil_mode = false);
SINTER_API Tensor max_pool2d(TensorArg x, const IntList& kernel, const IntList& stride = {},
                             const IntList& padding = 0, const IntList& dilation = 1,
                             bool ceil_mode = false);
SINTER_API Tensor max_pool3d(TensorArg x, const IntList& kernel, const IntList& stride = {},
                             const IntList& padding = 0, const IntList& dilation = 1,
                             bool ceil_mode = false);

/// The same, with the place of each value in its channel, counted in row-major order.
SINTER_API ValuesAndIndices max_pool1d_with_indices(TensorArg x, const IntList& kernel,
                                                    const IntList& stride = {},
                                                    const IntList& padding = 0,
                                                    const IntList& dilation = 1,
                                                    bool ceil_mode = false);
SINTER_API ValuesAndIndices max_pool2d_with_indices(TensorArg x, const IntList& kernel,
                                                    const IntList& stride = {},
                                                    const IntList& padding = 0,
                                                    const IntList& dilation = 1,
                                                    bool ceil_mode = false);
SINTER_API ValuesAndIndices max_pool3d_with_indices(TensorArg x, const IntList& kernel,
                                                    const IntList& stride = {},
                                                    const IntList& padding = 0,
                                                    const IntList& dilation = 1,
                                                    bool ceil_mode = false);

/// The padding is 0. Each sum is divided by `divisor_override`, or else by the number of its terms.
SINTER_API Tensor avg_pool1d(TensorArg x, const IntList& kernel, const IntList& stride = {},
                             const IntList& padding = 0, bool ceil_mode = false,
                             bool count_include_pad = true);
SINTER_API Tensor avg_pool2d(TensorArg x, const IntList& kernel, const IntList& stride = {},
                             const IntList& padding = 0, bool ceil_mode = false,
                             bool count_include_pad = true,
                             std::optional<int64_t> divisor_override = {});
SINTER_API Tensor avg_pool3d(TensorArg x, const IntList& kernel, const IntList& stride = {},
                             const IntList& padding = 0, bool ceil_mode = false,
                             bool count_include_pad = true,
                             std::optional<int64_t> divisor_override = {});

/// Divides each pooled dimension into `sizes` equal parts, and gives the mean of the elements that
/// each part touches.
SINTER_API Tensor adaptive_avg_pool1d(TensorArg x, const IntList& sizes);
SINTER_API Tensor adaptive_avg_pool2d(TensorArg x, const IntList& sizes);
SINTER_API Tensor adaptive_avg_pool3d(TensorArg x, const IntList& sizes);

}  // namespace sinter::nn
