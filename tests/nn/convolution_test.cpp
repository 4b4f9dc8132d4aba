#include <sinter/nn.hpp>

#include "support/cost.hpp"
#include "tensor/elements.hpp"
#include "tensor/pattern.hpp"

namespace sinter::test {
namespace {

Tensor every(const Tensor& x, int64_t dim, int64_t first, int64_t count, int64_t step) {
  return x.slice(dim, first, first + (count - 1) * step + 1, step);
}

// One shifted copy of the input for each tap.
Tensor by_taps(const Tensor& x, const Tensor& w, int64_t stride, int64_t padding,
               int64_t dilation) {
  const Tensor padded = pad(x, {padding, padding, padding, padding});
  const auto length = [&](int64_t dim) {
    return (padded.size(dim) - (w.size(dim) - 1) * dilation - 1) / stride + 1;
  };
  const Tensor y = zeros({x.size(0), w.size(0), length(2), length(3)}, x.dtype());
  for (int64_t i = 0; i < w.size(2); ++i)
    for (int64_t j = 0; j < w.size(3); ++j) {
      const Tensor rows = every(padded, 2, i * dilation, length(2), stride);
      const Tensor shifted = every(rows, 3, j * dilation, length(3), stride);
      y += sum(shifted.unsqueeze(1) * w(All, All, i, j, None, None), 2);
    }
  return y;
}

// Each tap adds a spread copy of the input.
Tensor scattered(const Tensor& x, const Tensor& w, int64_t stride, int64_t padding, int64_t extra,
                 int64_t dilation) {
  const int64_t whole = (x.size(2) - 1) * stride + (w.size(2) - 1) * dilation + 1 + extra;
  const Tensor y = zeros({x.size(0), w.size(1), whole}, x.dtype());
  for (int64_t k = 0; k < w.size(2); ++k)
    every(y, 2, k * dilation, x.size(2), stride) += sum(x.unsqueeze(2) * w(All, All, k, None), 1);
  return y.slice(2, padding, whole - padding);
}

Tensor channels_last(const Tensor& x) { return x.contiguous(MemoryFormat::ChannelsLast); }

SINTER_BACKEND_SUITE(Convolution);

TEST_P(Convolution, IsTheSumOverItsTapsInEitherFormat) {
  const Tensor x = pattern({2, 5, 19, 37}), w = pattern({7, 5, 3, 2}), bias = pattern(7);
  const Tensor expected = by_taps(x, w, 2, 1, 3) + bias.view({7, 1, 1});
  const Tensor y = nn::conv2d(x, w, bias, 2, 1, 3);
  EXPECT_TRUE(y.is_contiguous());
  EXPECT_TRUE(equal(y, expected));
  for (const Tensor& z : {nn::conv2d(channels_last(x), w, bias, 2, 1, 3),
                          nn::conv2d(x, channels_last(w), bias, 2, 1, 3)}) {
    EXPECT_TRUE(z.is_contiguous(MemoryFormat::ChannelsLast));
    EXPECT_TRUE(equal(z, expected));
  }
}

TEST_P(Convolution, KeepsGroupsApart) {
  const Tensor x = pattern({2, 6, 9, 20});
  for (const int64_t groups : {2, 6}) {
    const Tensor w = pattern({12, 6 / groups, 3, 3}), bias = pattern(12);
    std::vector<Tensor> parts;
    for (int64_t g = 0; g < groups; ++g)
      parts.push_back(by_taps(x.chunk(groups, 1)[g], w.chunk(groups)[g], 1, 1, 1));
    EXPECT_TRUE(
        equal(nn::conv2d(x, w, bias, 1, 1, 1, groups), cat(parts, 1) + bias.view({12, 1, 1})));
  }
}

TEST_P(Convolution, SamePaddingPutsTheOddElementAtTheEnd) {
  const Tensor x = tensor({1, 2, 3}).view({1, 3}), w = tensor({1, 10}).view({1, 1, 2});
  EXPECT_MATCH(nn::conv1d(x, w, {}, 1, nn::Padding::Same)[0], tensor({21, 32, 3}));
  EXPECT_MATCH(nn::conv1d(x, w, {}, 1, nn::Padding::Valid)[0], tensor({21, 32}));
}

TEST_P(Convolution, TransposedSpreadsOnlyOverItsOwnTaps) {
  const Tensor x = tensor({1.0, kInf, 1.0}).view({1, 3}), w = ones({1, 1, 3}, x.dtype());
  EXPECT_MATCH(nn::conv_transpose1d(x, w, {}, 2)[0],
               tensor({1.0, 1.0, kInf, kInf, kInf, 1.0, 1.0}));
}

TEST_P(Convolution, RunsNothingUntilItIsRead) {
  const Tensor x = pattern({1, 8, 32, 32}), w = pattern({8, 8, 3, 3});
  Tensor y;
  EXPECT_EQ(cost_of([&] { y = nn::conv_transpose2d(nn::conv2d(x, w, {}, 2, 1), w, {}, 2, 1); }),
            (Cost{0, 0}));
  EXPECT_EQ(y.sizes(), IntList(1, 8, 31, 31));
}

TEST(TransposedConvolution, HasEveryPhaseForAnyStrideAndDilation) {
  const Tensor x = pattern({2, 3, 7}, DType::Int64);
  for (const int64_t taps : {1, 2, 3, 5})
    for (const int64_t stride : {1, 2, 3, 4, 20})
      for (const int64_t dilation : {1, 2, 3, 6})
        for (const int64_t padding : {0, 1, 3}) {
          const Tensor w = pattern({3, 2, taps}, DType::Int64);
          const int64_t extra = (padding + taps) % std::max(stride, dilation);
          EXPECT_MATCH(nn::conv_transpose1d(x, w, {}, stride, padding, extra, 1, dilation),
                       scattered(x, w, stride, padding, extra, dilation))
              << taps << " " << stride << " " << dilation << " " << padding;
        }
}

TEST(TransposedConvolution, IsTheAdjointOfTheConvolution) {
  const Tensor x = pattern({2, 4, 8, 11}), w = pattern({6, 2, 3, 4});
  const Tensor y = nn::conv2d(x, w, {}, {2, 3}, {1, 2}, 1, 2), probe = pattern(y.sizes()) + 1;
  for (const Tensor& p : {probe, channels_last(probe)})
    EXPECT_MATCH(sum(x * nn::conv_transpose2d(p, w, {}, {2, 3}, {1, 2}, {1, 2}, 2)), sum(y * p));
}

TEST(ConvolutionLimits, AnEmptyBatchKeepsItsOperandsFaults) {
  const Tensor faulty = floor_divide(ones({2, 3, 1}, DType::Int64), zeros(1, DType::Int64));
  const Tensor y = nn::conv1d(ones({0, 3, 5}, DType::Int64), faulty);
  EXPECT_EQ(y.sizes(), IntList(0, 2, 5));
  EXPECT_THROW(y.eval(), ValueError);
}

TEST(ConvolutionLimits, HugeArgumentsThrowOrWork) {
  const Tensor x = ones({1, 1, 4, 4}), w = ones({1, 1, 3, 3});
  const int64_t huge = INT32_MAX;
  EXPECT_EQ(nn::conv2d(x, w, {}, huge).item<float>(), 9);
  EXPECT_ERROR(nn::conv2d(x, w, {}, 1, huge), LimitError, "conv2d");
  EXPECT_ERROR(nn::conv2d(x, w, {}, 1, INT64_MAX), LimitError, "conv2d");
  EXPECT_ERROR(nn::conv1d(x[0], ones(1).expand({1, 4, huge * 4}), {}, 1, 0, huge), LimitError,
               "conv1d");
  EXPECT_ERROR(nn::conv_transpose2d(x, w, {}, huge), LimitError, "conv_transpose2d");
  EXPECT_MATCH(nn::conv_transpose2d(ones({1, 1, 1, 1}), w, {}, huge), w);
}

TEST(ConvolutionErrors, NameTheOpAndTheValues) {
  const Tensor x = ones({2, 4, 5, 5}), w = ones({6, 4, 3, 3});
  EXPECT_ERROR(nn::conv1d(x, w), ShapeError, "conv1d: the input has sizes [2, 4, 5, 5]");
  EXPECT_ERROR(nn::conv2d(x, w, {}, 1, 0, 1, 2), ShapeError, "takes 8 channels");
  EXPECT_ERROR(nn::conv2d(x, w, {}, 1, 0, 1, 4), ShapeError, "4 groups cannot share");
  EXPECT_ERROR(nn::conv2d(x, w, {}, 1, 0, 1, 0), ValueError, "0 groups");
  EXPECT_ERROR(nn::conv2d(x, w, ones(4)), ShapeError, "6 channels");
  EXPECT_ERROR(nn::conv2d(x, w.to(DType::Float64)), TypeError, "Float32 and Float64");
  EXPECT_ERROR(nn::conv2d(x, w, {}, 0), ValueError, "stride is [0]");
  EXPECT_ERROR(nn::conv2d(x, w, {}, {1, 1, 1}), ValueError, "a list of 2");
  EXPECT_ERROR(nn::conv2d(x, w, {}, 1, 0, 3), ShapeError, "spans 7 elements");
  EXPECT_ERROR(nn::conv2d(x, w, {}, 2, nn::Padding::Same), ValueError, "needs a stride of 1");
  EXPECT_ERROR(nn::conv2d(x, Tensor()), ValueError, "conv2d: the tensor is undefined");
  const Tensor back = w.transpose(0, 1);
  EXPECT_ERROR(nn::conv_transpose2d(x, back, {}, 2, 0, 2), ValueError, "output padding [2, 2]");
  EXPECT_ERROR(nn::conv_transpose2d(x, back, {}, 1, 4), ShapeError, "leaves none of the 7");
}

}  // namespace
}  // namespace sinter::test
