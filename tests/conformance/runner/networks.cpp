// The functions of sinter::nn.
#include "signature.hpp"

namespace conformance {
namespace {

void add_convolutions(Table& table) {
#define CONVOLUTION(name)                                                            \
  FUNCTION(nn, name, 2, Tensor, Tensor, Tensor, IntList, IntList, IntList, int64_t); \
  FUNCTION(nn, name, 5, Tensor, Tensor, Tensor, IntList, nn::Padding, IntList, int64_t)
  CONVOLUTION(conv1d);
  CONVOLUTION(conv2d);
  CONVOLUTION(conv3d);
#undef CONVOLUTION
#define TRANSPOSED(name) \
  FUNCTION(nn, name, 2, Tensor, Tensor, Tensor, IntList, IntList, IntList, int64_t, IntList)
  TRANSPOSED(conv_transpose1d);
  TRANSPOSED(conv_transpose2d);
  TRANSPOSED(conv_transpose3d);
#undef TRANSPOSED
  NAMED("nn.unfold", nn::unfold, 2, Tensor, IntList, IntList, IntList, IntList);
  NAMED("nn.fold", nn::fold, 3, Tensor, IntList, IntList, IntList, IntList, IntList);
}

void add_layers(Table& table) {
  FUNCTION(nn, linear, 2, Tensor, Tensor, Tensor);
  NAMED("nn.embedding", nn::embedding, 2, Tensor, Tensor);
  FUNCTION(nn, scaled_dot_product_attention, 3, Tensor, Tensor, Tensor, Tensor, double, bool,
           optional<double>, bool);
  FUNCTION(nn, layer_norm, 2, Tensor, IntList, Tensor, Tensor, double);
  FUNCTION(nn, rms_norm, 2, Tensor, IntList, Tensor, optional<double>);
  FUNCTION(nn, batch_norm, 3, Tensor, Tensor, Tensor, Tensor, Tensor, bool, double, double);
  FUNCTION(nn, group_norm, 2, Tensor, int64_t, Tensor, Tensor, double);
  NAMED("nn.normalize", nn::normalize, 1, Tensor, double, IntList, double);
  NAMED("nn.embedding_bag", nn::embedding_bag, 2, Tensor, Tensor, Tensor, nn::BagMode, Tensor, bool,
        Dim);
  FUNCTION(nn, one_hot, 1, Tensor, int64_t);
  NAMED("nn.dropout", nn::dropout, 1, Tensor, double, bool);
}

void add_windows(Table& table) {
#define POOL(name, ...) FUNCTION(nn, name, 2, Tensor, IntList, IntList, IntList, __VA_ARGS__)
  POOL(max_pool1d, IntList, bool);
  POOL(max_pool2d, IntList, bool);
  POOL(max_pool3d, IntList, bool);
  POOL(max_pool1d_with_indices, IntList, bool);
  POOL(max_pool2d_with_indices, IntList, bool);
  POOL(max_pool3d_with_indices, IntList, bool);
  POOL(avg_pool1d, bool, bool);
  POOL(avg_pool2d, bool, bool, optional<int64_t>);
  POOL(avg_pool3d, bool, bool, optional<int64_t>);
#undef POOL
  FUNCTION(nn, adaptive_avg_pool1d, 2, Tensor, IntList);
  FUNCTION(nn, adaptive_avg_pool2d, 2, Tensor, IntList);
  FUNCTION(nn, adaptive_avg_pool3d, 2, Tensor, IntList);
  NAMED("nn.interpolate", nn::interpolate, 2, Tensor, IntList, nn::Interpolation, bool, bool);
  NAMED("nn.interpolate", nn::interpolate, 2, Tensor, nn::ScaleFactor, nn::Interpolation, bool,
        bool);
  NAMED("nn.grid_sample", nn::grid_sample, 2, Tensor, Tensor, nn::Interpolation, nn::GridPadding,
        bool);
}

void add_activations(Table& table) {
  FUNCTION(nn, elu, 1, Tensor, double);
  FUNCTION(nn, celu, 1, Tensor, double);
  FUNCTION(nn, selu, 1, Tensor);
  FUNCTION(nn, mish, 1, Tensor);
  FUNCTION(nn, hardsigmoid, 1, Tensor);
  FUNCTION(nn, hardswish, 1, Tensor);
  FUNCTION(nn, hardshrink, 1, Tensor, double);
  FUNCTION(nn, softshrink, 1, Tensor, double);
  FUNCTION(nn, threshold, 3, Tensor, Scalar, Scalar);
  FUNCTION(nn, hardtanh, 1, Tensor, Scalar, Scalar);
  FUNCTION(nn, relu6, 1, Tensor);
  FUNCTION(nn, prelu, 2, Tensor, Tensor);
  FUNCTION(nn, glu, 1, Tensor, int64_t);
  NAMED("nn.logsigmoid", nn::logsigmoid, 1, Tensor);
  NAMED("nn.softsign", nn::softsign, 1, Tensor);
  NAMED("nn.tanhshrink", nn::tanhshrink, 1, Tensor);
  NAMED("nn.softmin", nn::softmin, 2, Tensor, int64_t);
}

void add_losses(Table& table) {
  using Reduction = nn::LossReduction;
  FUNCTION(nn, mse_loss, 2, Tensor, Tensor, Reduction);
  FUNCTION(nn, l1_loss, 2, Tensor, Tensor, Reduction);
  FUNCTION(nn, smooth_l1_loss, 2, Tensor, Tensor, Reduction, double);
  FUNCTION(nn, huber_loss, 2, Tensor, Tensor, Reduction, double);
  FUNCTION(nn, kl_div, 2, Tensor, Tensor, Reduction, bool);
  FUNCTION(nn, binary_cross_entropy, 2, Tensor, Tensor, Tensor, Reduction);
  NAMED("nn.binary_cross_entropy_with_logits", nn::binary_cross_entropy_with_logits, 2, Tensor,
        Tensor, Tensor, Reduction, Tensor);
  NAMED("nn.nll_loss", nn::nll_loss, 2, Tensor, Tensor, Tensor, int64_t, Reduction);
  NAMED("nn.cross_entropy", nn::cross_entropy, 2, Tensor, Tensor, Tensor, int64_t, Reduction,
        double);
  FUNCTION(nn, cosine_similarity, 2, Tensor, Tensor, int64_t, double);
  FUNCTION(nn, pairwise_distance, 2, Tensor, Tensor, double, double, bool);
  FUNCTION(nn, pdist, 1, Tensor, double);
}

}  // namespace

void add_networks(Table& table) {
  for (auto add : {add_convolutions, add_layers, add_windows, add_activations, add_losses})
    add(table);
}

}  // namespace conformance
