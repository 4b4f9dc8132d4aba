// Dense layers, attention and normalization. They are lazy, and have the same bits everywhere.
//
// A `weight`, `bias` or mask that may be left out is an undefined tensor, `{}`.
#pragma once

#include <optional>

#include "../tensor.hpp"

namespace sinter::nn {

/// `x` times the transposed `weight`, which is [outputs, inputs] or a vector, plus `bias`.
SINTER_API Tensor linear(TensorArg x, TensorArg weight, const Tensor& bias = {});

/// The row of `weight` that each index names.
SINTER_API Tensor embedding(TensorArg indices, TensorArg weight);

enum class BagMode { Sum, Mean, Max };

/// Combines the rows that each bag of indices names; an empty bag gives zeros. A bag is a row of a
/// matrix of indices, or the part of a vector of them from one of `offsets` to the next. Those are
/// evaluated, and with `include_last_offset` the last is only an end. `padding_idx` is left out.
SINTER_API Tensor embedding_bag(TensorArg indices, TensorArg weight, const Tensor& offsets = {},
                                BagMode mode = BagMode::Mean, const Tensor& per_sample_weights = {},
                                bool include_last_offset = false,
                                std::optional<int64_t> padding_idx = {});

/// Adds a dimension that is 1 at each index, and else 0. Without `num_classes`, the indices are
/// evaluated, and the largest gives its size.
SINTER_API Tensor one_hot(TensorArg indices, int64_t num_classes = -1);

/// In `training`, sets each element to 0 with the probability `p`, and divides the rest by `1 - p`.
SINTER_API Tensor dropout(TensorArg x, double p = 0.5, bool training = true);

/// `softmax(query key^T * scale + mask) value`, over the last two dimensions; the others broadcast.
///
/// A Bool `mask` holds where a query may see a key. With `is_causal`, query i sees keys 0 to i. A
/// query that sees no key gives zeros. `scale` is 1 / sqrt(query.size(-1)) unless it is given. With
/// `enable_gqa`, consecutive heads of `query`, in dimension -3, share a head of `key` and `value`.
SINTER_API Tensor scaled_dot_product_attention(TensorArg query, TensorArg key, TensorArg value,
                                               const Tensor& mask = {}, double dropout_p = 0,
                                               bool is_causal = false,
                                               std::optional<double> scale = {},
                                               bool enable_gqa = false);

/// Gives the last dimensions of `x`, which have `sizes`, a mean of 0 and a variance of 1.
SINTER_API Tensor layer_norm(TensorArg x, const IntList& sizes, const Tensor& weight = {},
                             const Tensor& bias = {}, double eps = 1e-5);

/// Gives them a mean square of 1. Without `eps`, the machine epsilon of the computation is taken.
SINTER_API Tensor rms_norm(TensorArg x, const IntList& sizes, const Tensor& weight = {},
                           std::optional<double> eps = {});

/// Standardizes each channel, in dimension 1, by the running statistics. In `training` it takes the
/// batch's own, and moves the running ones, if there are any, towards those by `momentum`.
SINTER_API Tensor batch_norm(TensorArg x, const Tensor& running_mean, const Tensor& running_var,
                             const Tensor& weight = {}, const Tensor& bias = {},
                             bool training = false, double momentum = 0.1, double eps = 1e-5);

/// Standardizes each group of consecutive channels, in dimension 1, of each item of the batch.
SINTER_API Tensor group_norm(TensorArg x, int64_t num_groups, const Tensor& weight = {},
                             const Tensor& bias = {}, double eps = 1e-5);

/// Divides the vectors along `dims` by their norm of order `p`, or by `eps` if that is larger.
SINTER_API Tensor normalize(TensorArg x, double p = 2, const IntList& dims = 1, double eps = 1e-12);

}  // namespace sinter::nn
