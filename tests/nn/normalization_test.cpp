#include <sinter/nn.hpp>

#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

bool close(const Tensor& a, const Tensor& b) { return allclose(a, b, 1e-5, 1e-5); }

SINTER_BACKEND_SUITE(Normalization);

TEST_P(Normalization, LayerNormStandardizesTheLastDimensions) {
  const Tensor x = randn({3, 5, 37}) * 3 + 7, weight = randn({5, 37}), bias = randn({5, 37});
  const Tensor standard = (x - mean(x, {1, 2}, true)) / sqrt(var(x, {1, 2}, 0, true) + 0.5);
  EXPECT_TRUE(close(nn::layer_norm(x, {5, 37}, weight, bias, 0.5), standard * weight + bias));
}

TEST_P(Normalization, EqualElementsBecomeExactlyZero) {
  EXPECT_MATCH(nn::layer_norm(full({2, 77}, 1000.1).eval(), 77), zeros({2, 77}));
}

TEST_P(Normalization, RmsNormOfAHalfTypeRoundsOnce) {
  const Tensor x = randn({9, 64}).to(DType::BFloat16).eval(), weight = rand(64).eval();
  EXPECT_MATCH(nn::rms_norm(x, 64, weight),
               nn::rms_norm(x.to(DType::Float32), 64, weight).to(DType::BFloat16));
  EXPECT_TRUE(close(mean(square(nn::rms_norm(x.to(DType::Float32), 64)), 1), ones(9)));
}

TEST(NormalizationPlans, HaveOneKernelForARowNorm) {
  const Tensor x = randn({2048, 512}).eval(), weight = randn(512).eval();
  EXPECT_THAT(explain(nn::layer_norm(x, 512, weight, weight)),
              testing::HasSubstr("kernel 1 of 1\n"));
  EXPECT_THAT(explain(nn::rms_norm(x, 512, weight)), testing::HasSubstr("kernel 1 of 1\n"));
}

TEST_P(Normalization, BatchNormTakesTheRunningStatisticsAndTheInputsFormat) {
  const Tensor x = randn({2, 3, 4, 5}).contiguous(MemoryFormat::ChannelsLast);
  const Tensor centers = randn(3), variances = rand(3) + 1;
  const Tensor y = nn::batch_norm(x, centers, variances, full(3, 2), ones(3));
  EXPECT_TRUE(y.is_contiguous(MemoryFormat::ChannelsLast));
  EXPECT_TRUE(
      close(y, (x - centers.view({3, 1, 1})) / sqrt(variances.view({3, 1, 1}) + 1e-5) * 2 + 1));
}

TEST_P(Normalization, TrainingMovesTheRunningStatistics) {
  const Tensor x = randn({6, 3, 11}) * 2 + 1, centers = zeros(3), variances = ones(3);
  const Tensor before = nn::batch_norm(x, centers, variances);
  const Tensor y = nn::batch_norm(x, centers, variances, {}, {}, true, 0.25);
  EXPECT_TRUE(close(centers, 0.25 * mean(x, {0, 2})));
  EXPECT_TRUE(close(variances, 0.75 + 0.25 * var(x, {0, 2})));
  EXPECT_TRUE(close(mean(y, {0, 2}), zeros(3)) && close(var(y, {0, 2}, 0), ones(3)));
  EXPECT_TRUE(close(before, x));
}

TEST(NormalizationErrors, NameTheOpAndTheValues) {
  const Tensor x = ones({2, 3}), each = ones(3);
  EXPECT_ERROR(nn::layer_norm(x, 2), ShapeError, "layer_norm: [2] must be one or more of the last");
  EXPECT_ERROR(nn::layer_norm(x, {1, 2, 3}), ShapeError, "[2, 3]");
  EXPECT_ERROR(nn::layer_norm(x, 3, each, ones(2)), ShapeError, "the bias has sizes [2]");
  EXPECT_ERROR(nn::layer_norm(x, 3, arange(3)), TypeError, "the weight is Int64");
  EXPECT_ERROR(nn::rms_norm(arange(3), 3), TypeError, "rms_norm: needs a floating dtype");
  EXPECT_ERROR(nn::rms_norm(Tensor(), 3), ValueError, "rms_norm: the tensor is undefined");
  EXPECT_ERROR(nn::batch_norm(each, each, each), ShapeError, "[batch, channels, ...]");
  EXPECT_ERROR(nn::batch_norm(x, {}, {}), ValueError, "needs both");
  EXPECT_ERROR(nn::batch_norm(ones({1, 3}), {}, {}, {}, {}, true), ShapeError, "one value");
}

}  // namespace
}  // namespace sinter::test
