#include <sinter/nn.hpp>

#include "support/cost.hpp"
#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using ::testing::ElementsAre;

SINTER_BACKEND_SUITE(Pooling);

// Small whole numbers, whose sums are exact in any order.
Tensor noise(const IntList& sizes, DType dtype = DType::Float32) {
  Generator generator(7);
  return randint(-50, 50, sizes, generator).to(dtype).eval();
}

Tensor signal(const std::vector<float>& values) { return tensor(values).view({1, 1, -1}); }

struct Window {
  int64_t kernel, stride, padding, dilation = 1;
};

// Combines the elements of each window along `dim`, one window at a time.
template <class Combine>
Tensor one_by_one(const Tensor& x, int64_t dim, const Window& window, Combine combine) {
  const auto [kernel, stride, padding, dilation] = window;
  std::vector<Tensor> results;
  for (int64_t start = -padding; start + (kernel - 1) * dilation < x.size(dim) + padding;
       start += stride) {
    const int64_t first = start < 0 ? (start % dilation + dilation) % dilation : start;
    const int64_t end = start + (kernel - 1) * dilation + 1;
    results.push_back(combine(x.slice(dim, first, end, dilation), dim).eval());
  }
  return cat(results, dim).eval();
}

Tensor largest(const Tensor& x, int64_t dim) { return amax(x, dim, true); }
Tensor total(const Tensor& x, int64_t dim) { return sum(x, dim, true); }

template <class Combine>
Tensor by_rows_and_columns(const Tensor& x, const Window& window, Combine combine) {
  set_backend(Backend::Interpreter);
  Tensor result = one_by_one(one_by_one(x, -1, window, combine), -2, window, combine);
  set_backend(Pooling::GetParam());
  return result;
}

TEST_P(Pooling, AgreesWithOneWindowAtATime) {
  for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast})
    for (const IntList& sizes : {IntList{2, 19, 7, 9}, IntList{1, 3, 70, 150}})
      for (const Window& w : {Window{2, 2, 0}, {3, 1, 1}, {3, 2, 1}, {5, 1, 2}, {7, 3, 2}}) {
        SCOPED_TRACE(testing::Message() << sizes << " " << w.kernel << " " << w.stride);
        const Tensor x = noise(sizes).contiguous(format).eval();
        EXPECT_MATCH(nn::max_pool2d(x, w.kernel, w.stride, w.padding),
                     by_rows_and_columns(x, w, largest));
        EXPECT_MATCH(nn::avg_pool2d(x, w.kernel, w.stride, w.padding),
                     by_rows_and_columns(x, w, total) / (w.kernel * w.kernel));
      }
}

TEST_P(Pooling, TakesAListForEachDimension) {
  const Tensor x = noise({2, 2, 5, 6, 7});
  const auto pooled = [&](int64_t dilation, auto combine) {
    const Tensor planes = one_by_one(x, 2, {2, 1, 0}, combine);
    return one_by_one(one_by_one(planes, 3, {3, 2, 1, dilation}, combine), 4, {4, 3, 2}, combine);
  };
  EXPECT_MATCH(nn::max_pool3d(x, {2, 3, 4}, {1, 2, 3}, {0, 1, 2}, {1, 2, 1}), pooled(2, largest));
  EXPECT_MATCH(nn::avg_pool3d(x, {2, 3, 4}, {1, 2, 3}, {0, 1, 2}), pooled(1, total) / 24);
}

TEST_P(Pooling, CeilModeKeepsAWindowThatStartsInside) {
  const Tensor x = signal({1, 2, 3, 4, 5});
  EXPECT_MATCH(nn::max_pool1d(x, 2), signal({2, 4}));
  EXPECT_MATCH(nn::max_pool1d(x, 2, 2, 0, 1, true), signal({2, 4, 5}));
  EXPECT_MATCH(nn::max_pool1d(x, 2, 2, 1, 1, true), signal({1, 3, 5}));
  EXPECT_MATCH(nn::avg_pool1d(x, 2, 2, 0, true), signal({1.5, 3.5, 5}));
}

TEST_P(Pooling, DividesByWhatItIsToldToCount) {
  const Tensor x = signal({3, 6, 9, 12});
  EXPECT_MATCH(nn::avg_pool1d(x, 3, 2, 1, true), signal({3, 9, 6}));
  EXPECT_MATCH(nn::avg_pool1d(x, 3, 2, 1, true, false), signal({4.5, 9, 12}));
  EXPECT_MATCH(nn::avg_pool2d(ones({1, 4, 5}), 3, 1, 1, false, false), ones({1, 4, 5}));
  EXPECT_MATCH(nn::avg_pool2d(x, {1, 2}, {}, 0, false, true, -3), signal({-3, -7}));
}

TEST_P(Pooling, ANanIsTheLargestAndThePaddingTheSmallest) {
  EXPECT_MATCH(nn::max_pool1d(signal({-INFINITY, -3, NAN, 5, -7}), 2, 1, 1),
               signal({-INFINITY, -3, NAN, NAN, 5, -7}));
  for (const DType dtype : {DType::Int8, DType::Int64, DType::BFloat16}) {
    const Tensor x = full({1, 3, 3}, -128, dtype);
    EXPECT_MATCH(nn::max_pool2d(x, 3, 1, 1), x);
  }
}

TEST_P(Pooling, RoundsOnce) {
  const Tensor x = tensor({{{256, 1}, {1, 2}}});
  EXPECT_EQ(nn::avg_pool2d(x.to(DType::BFloat16), 2).item<float>(), 65);
  EXPECT_EQ(nn::avg_pool2d(tensor({{{-3, -4}}}, DType::Int64), {1, 2}).item<int64_t>(), -3);
}

TEST_P(Pooling, AdaptiveWindowsOverlapWhereTheyMust) {
  const Tensor x = signal({1, 5, 3, 7, 2});
  EXPECT_MATCH(nn::adaptive_avg_pool1d(x, 3), signal({3, 5, 4.5}));
  EXPECT_MATCH(nn::adaptive_avg_pool1d(signal({2, 4}), 3), signal({2, 3, 4}));
  EXPECT_MATCH(nn::adaptive_avg_pool1d(signal({1, INFINITY, 3, 7, 2}), 3),
               signal({INFINITY, INFINITY, 4.5}));
  const Tensor y = noise({2, 3, 4, 6, 8});
  EXPECT_MATCH(nn::adaptive_avg_pool3d(y, 2), nn::avg_pool3d(y, {2, 3, 4}));
  EXPECT_MATCH(nn::adaptive_avg_pool2d(y[0], 1), mean(y[0], {2, 3}, true));
  EXPECT_MATCH(nn::adaptive_avg_pool2d(y[0], {4, 2}),
               nn::adaptive_avg_pool2d(nn::avg_pool2d(y[0], {1, 4}), {4, 2}));
}

TEST_P(Pooling, HasTheStridesOfPyTorch) {
  const Tensor images = noise({2, 3, 8, 8}).contiguous(MemoryFormat::ChannelsLast);
  const Tensor volumes = noise({2, 3, 4, 4, 4}).contiguous(MemoryFormat::ChannelsLast3d);
  const Tensor signals = noise({2, 8, 3}).transpose(1, 2);
  EXPECT_THAT(nn::max_pool2d(images, 2).strides(), ElementsAre(48, 1, 12, 3));
  EXPECT_THAT(nn::max_pool2d(images[0], 2).strides(), ElementsAre(16, 4, 1));
  EXPECT_THAT(nn::max_pool3d(volumes[0], 2).strides(), ElementsAre(1, 12, 6, 3));
  EXPECT_THAT(nn::avg_pool3d(volumes, 2).strides(), ElementsAre(24, 8, 4, 2, 1));
  EXPECT_THAT(nn::max_pool1d(signals, 2).strides(), ElementsAre(12, 4, 1));
  EXPECT_THAT(nn::avg_pool1d(signals, 2).strides(), ElementsAre(12, 1, 3));
  EXPECT_THAT(nn::adaptive_avg_pool2d(images, 1).strides(), ElementsAre(3, 1, 3, 3));
  EXPECT_MATCH(nn::avg_pool3d(volumes, 2), nn::avg_pool3d(volumes.contiguous(), 2));
}

TEST_P(Pooling, TakesAnEmptyBatch) {
  EXPECT_THAT(nn::max_pool2d(zeros({0, 3, 8, 8}), 2).sizes(), ElementsAre(0, 3, 4, 4));
  EXPECT_THAT(nn::adaptive_avg_pool2d(zeros({2, 3, 8, 8}), {0, 2}).sizes(),
              ElementsAre(2, 3, 0, 2));
}

TEST_P(Pooling, FusesWithItsNeighbours) {
  const Tensor x = noise({2, 32, 56, 56});
  EXPECT_EQ(cost_of([&] { Tensor(nn::max_pool2d(relu(x), 2) + 1).eval(); }), (Cost{1, 1}));
}

TEST_P(Pooling, SaysWhatIsWrong) {
  const Tensor x = zeros({1, 2, 4, 4});
  EXPECT_ERROR(nn::max_pool1d(x, 2), ShapeError, "max_pool1d: the input has sizes [1, 2, 4, 4]");
  EXPECT_ERROR(nn::max_pool2d(x, {2, 2, 2}), ValueError, "give one integer, or a list of 2");
  EXPECT_ERROR(nn::max_pool2d(x, 2, 0), ValueError, "stride is [0]; the least is 1");
  EXPECT_ERROR(nn::max_pool2d(x, 2, 1, 0, INT64_MAX), LimitError, "dilation");
  EXPECT_ERROR(nn::max_pool2d(x, 3, 1, 2), ValueError, "padding [2, 2] is too wide");
  EXPECT_ERROR(nn::max_pool2d(x, 3, 1, 0, 2), ShapeError, "a window that spans 5 does not fit");
  EXPECT_ERROR(nn::max_pool2d(x > 0, 2), TypeError, "not Bool");
  EXPECT_ERROR(nn::avg_pool2d(x.to(DType::UInt8), 2), TypeError, "a floating dtype or Int64");
  EXPECT_ERROR(nn::avg_pool2d(x, 2, 2, 0, false, true, 0), ValueError, "divisor_override is 0");
  EXPECT_ERROR(nn::avg_pool3d(x, 3, 1, 1), ShapeError, "use pad() first");
  EXPECT_ERROR(nn::avg_pool2d(zeros({1, 0, 4, 4}), 2), ShapeError, "only a batch may be empty");
  EXPECT_ERROR(nn::adaptive_avg_pool2d(x, -1), ValueError, "sizes is [-1]");
  EXPECT_ERROR(nn::adaptive_avg_pool2d(Tensor(), 1), ValueError, "adaptive_avg_pool2d");
}

}  // namespace
}  // namespace sinter::test
