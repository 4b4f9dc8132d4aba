// Losses and distances. They are lazy, and a half type is computed in Float32.
//
// A `weight` that may be left out is an undefined tensor, `{}`.
#pragma once

#include <cstdint>

#include "../tensor.hpp"

namespace sinter::nn {

/// What becomes of the losses of the single elements. Only `kl_div` takes BatchMean, which divides
/// their sum by the size of dimension 0.
enum class LossReduction { None, Mean, Sum, BatchMean };

// In these, `x` and `target` broadcast.

/// The squared difference.
SINTER_API Tensor mse_loss(TensorArg x, TensorArg target,
                           LossReduction reduction = LossReduction::Mean);
/// The absolute difference.
SINTER_API Tensor l1_loss(TensorArg x, TensorArg target,
                          LossReduction reduction = LossReduction::Mean);
/// Half the squared difference over `beta` up to a difference of `beta`, and linear from there on.
SINTER_API Tensor smooth_l1_loss(TensorArg x, TensorArg target,
                                 LossReduction reduction = LossReduction::Mean, double beta = 1);
/// `delta` times that, with `delta` for `beta`.
SINTER_API Tensor huber_loss(TensorArg x, TensorArg target,
                             LossReduction reduction = LossReduction::Mean, double delta = 1);
/// `target * (log(target) - x)`, where `x` holds logarithms; with `log_target`, so does `target`.
SINTER_API Tensor kl_div(TensorArg x, TensorArg target,
                         LossReduction reduction = LossReduction::Mean, bool log_target = false);

// In these, `x` and `target` have the same sizes, to which the weights broadcast.

/// `-target * log(x) - (1 - target) * log(1 - x)`, with each logarithm at least -100.
SINTER_API Tensor binary_cross_entropy(TensorArg x, TensorArg target, const Tensor& weight = {},
                                       LossReduction reduction = LossReduction::Mean);
/// The same of `sigmoid(x)`, without that limit. `pos_weight` scales the first term.
SINTER_API Tensor binary_cross_entropy_with_logits(TensorArg x, TensorArg target,
                                                   const Tensor& weight = {},
                                                   LossReduction reduction = LossReduction::Mean,
                                                   const Tensor& pos_weight = {});

// In these, `x` is [batch, classes, ...] or [classes], and `weight` has an element for each class.

/// Minus the element of `x` that each `target` names. The mean is over the weights of the targets
/// that are not `ignore_index`.
SINTER_API Tensor nll_loss(TensorArg x, TensorArg target, const Tensor& weight = {},
                           int64_t ignore_index = -100,
                           LossReduction reduction = LossReduction::Mean);
/// `nll_loss` of `log_softmax(x)`. A `target` with the sizes of `x` holds probabilities.
/// `label_smoothing` is the share of each target that is spread over all classes.
SINTER_API Tensor cross_entropy(TensorArg x, TensorArg target, const Tensor& weight = {},
                                int64_t ignore_index = -100,
                                LossReduction reduction = LossReduction::Mean,
                                double label_smoothing = 0);

/// The cosine between the vectors along `dim`. The two broadcast, and a norm is at least `eps`.
SINTER_API Tensor cosine_similarity(TensorArg a, TensorArg b, int64_t dim = 1, double eps = 1e-8);
/// The norm of order `p` of `a - b + eps`, along the last dimension.
SINTER_API Tensor pairwise_distance(TensorArg a, TensorArg b, double p = 2, double eps = 1e-6,
                                    bool keepdim = false);
/// The distance of order `p` from each row of a matrix to each later one, as a vector.
SINTER_API Tensor pdist(TensorArg x, double p = 2);

}  // namespace sinter::nn
