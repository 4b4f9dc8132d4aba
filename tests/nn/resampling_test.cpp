// Expected values that are written out are those of PyTorch 2.14.
#include <sinter/nn.hpp>

#include "support/cost.hpp"
#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using nn::GridPadding;
using ::testing::ElementsAre;
using Mode = nn::Interpolation;

SINTER_BACKEND_SUITE(Resampling);

Tensor signal() { return tensor({{{1.0, 4.0, 2.0, 8.0, 5.0}}}, DType::Float32); }
Tensor image() { return tensor({{1, 4, 2}, {8, 5, 7}}, DType::Float32).view({1, 1, 2, 3}); }

auto IsNear(const std::vector<double>& values) {
  return ::testing::ResultOf([](const Tensor& t) { return t.to_vector<double>(); },
                             ::testing::Pointwise(::testing::NanSensitiveDoubleNear(1e-5), values));
}
auto IsNear(const Tensor& values) { return IsNear(values.to_vector<double>()); }

// The grid that reads the middles of the elements of an image or a volume of these sizes.
Tensor even_grid(const IntList& sizes) {
  std::vector<Tensor> lines;
  for (const int64_t size : sizes) lines.push_back(linspace(-1, 1, size));
  return flip(stack(meshgrid(lines), -1), -1).unsqueeze(0);
}

TEST_P(Resampling, ResizesASignal) {
  EXPECT_THAT(nn::interpolate(signal(), 3), IsNear({1, 4, 8}));
  EXPECT_THAT(nn::interpolate(signal(), 3, Mode::NearestExact), IsNear({1, 2, 5}));
  EXPECT_THAT(nn::interpolate(signal(), 3, Mode::Area), IsNear({2.5, 4.666667, 6.5}));
  EXPECT_THAT(nn::interpolate(signal(), 4, Mode::Linear), IsNear({1.375, 3.25, 5.75, 5.375}));
  EXPECT_THAT(nn::interpolate(signal(), 4, Mode::Linear, true), IsNear({1, 3.333333, 6, 5}));
}

TEST_P(Resampling, ResizesAnImage) {
  EXPECT_THAT(nn::interpolate(image(), {3, 2}, Mode::Bilinear),
              IsNear({1.75, 2.5, 4.5, 4.5, 7.25, 6.5}));
  EXPECT_THAT(nn::interpolate(image(), {3, 2}, Mode::Bicubic),
              IsNear({1.27257, 2.221545, 4.5, 4.5, 7.72743, 6.778456}));
  EXPECT_THAT(nn::interpolate(image(), {3, 4}, Mode::Bicubic, true),
              IsNear({1, 3.277778, 3.703703, 2, 4.5, 4.5, 4.5, 4.5, 8, 5.722224, 5.296294, 7}));
}

TEST_P(Resampling, AntialiasingCountsEveryElement) {
  const Tensor x = signal().unsqueeze(0);
  EXPECT_THAT(nn::interpolate(x, {1, 2}, Mode::Bilinear, false, true), IsNear({2.772727, 5.5}));
  EXPECT_THAT(nn::interpolate(x.transpose(2, 3), {2, 1}, Mode::Bicubic, false, true),
              IsNear({2.565227, 5.624601}));
}

TEST_P(Resampling, BytesAreRoundedAndClampedAfterEachDimension) {
  const Tensor x = tensor({{0, 255, 3}, {250, 9, 255}}, DType::UInt8).view({1, 1, 2, 3});
  EXPECT_THAT(nn::interpolate(x, {3, 4}, Mode::Bilinear).to_vector<uint8_t>(),
              ElementsAre(0, 159, 161, 3, 125, 129, 131, 129, 250, 99, 101, 255));
  EXPECT_THAT(nn::interpolate(x, {3, 4}, Mode::Bicubic).to_vector<uint8_t>(),
              ElementsAre(0, 202, 203, 0, 128, 130, 132, 128, 255, 58, 60, 255));
}

TEST_P(Resampling, ResizingIsSamplingAtAnEvenGrid) {
  Generator generator(3);
  for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast})
    for (const Mode mode : {Mode::Bilinear, Mode::Bicubic})
      for (const IntList& sizes : {IntList{17, 129}, IntList{5, 17}}) {
        const Tensor x = rand({1, 19, 9, 75}, generator).contiguous(format).eval();
        const Tensor resized = nn::interpolate(x, sizes, mode, true);
        EXPECT_TRUE(resized.is_contiguous(format));
        EXPECT_THAT(resized,
                    IsNear(nn::grid_sample(x, even_grid(sizes), mode, GridPadding::Border, true)));
      }
  const Tensor x = rand({1, 2, 3, 4, 5}, generator).eval();
  EXPECT_THAT(
      nn::interpolate(x, {4, 3, 9}, Mode::Trilinear, true),
      IsNear(nn::grid_sample(x, even_grid({4, 3, 9}), Mode::Bilinear, GridPadding::Zeros, true)));
}

TEST_P(Resampling, AResultOfTheSameSizesIsNew) {
  const Tensor x = image();
  nn::interpolate(x, {2, 3}).zero_();
  nn::interpolate(x, {2, 3}, Mode::Bilinear, false, true).zero_();
  EXPECT_MATCH(x, image());
}

TEST_P(Resampling, HalvesAreRoundedOnce) {
  const Tensor x = image().to(DType::BFloat16);
  EXPECT_MATCH(nn::interpolate(x, 5, Mode::Bicubic),
               nn::interpolate(image(), 5, Mode::Bicubic).to(DType::BFloat16));
}

TEST_P(Resampling, SamplesInsideAndOutside) {
  const Tensor grid = tensor({{0.1F, -0.3F}, {-1.2F, 0.9F}, {2.5F, -1.75F}}).view({1, 1, 3, 2});
  // Without and then with aligned corners.
  const auto sampled = [&](Mode mode, GridPadding padding) {
    return cat({nn::grid_sample(image(), grid, mode, padding),
                nn::grid_sample(image(), grid, mode, padding, true)});
  };
  using enum GridPadding;
  EXPECT_THAT(sampled(Mode::Bilinear, Zeros), IsNear({4.02, 0.96, 0, 4.29, 6.12, 0}));
  EXPECT_THAT(sampled(Mode::Bilinear, Border), IsNear({4.02, 8, 2, 4.29, 7.65, 2}));
  EXPECT_THAT(sampled(Mode::Bilinear, Reflection), IsNear({4.02, 8, 3.125, 4.29, 7.11, 4}));
  EXPECT_THAT(sampled(Mode::Nearest, Zeros), IsNear({4, 0, 0, 4, 8, 0}));
  EXPECT_THAT(sampled(Mode::Nearest, Reflection), IsNear({4, 8, 1, 4, 8, 1}));
  EXPECT_THAT(sampled(Mode::Bicubic, Zeros),
              IsNear({4.718171, 1.054368, 0, 5.111244, 6.864401, -0.068436}));
  EXPECT_THAT(sampled(Mode::Bicubic, Border),
              IsNear({4.16853, 8.843548, 2, 4.339037, 7.990173, 1.450684}));
  EXPECT_THAT(sampled(Mode::Bicubic, Reflection),
              IsNear({4.16853, 9.749599, 2.996094, 4.283826, 7.665424, 3.731201}));
}

TEST_P(Resampling, NoPointIsAnIndexError) {
  const Tensor grid = tensor({{NAN, -1.0F}, {INFINITY, -1.0F}, {-1e30F, -1.0F}}).view({1, 1, 3, 2});
  EXPECT_THAT(nn::grid_sample(image(), grid), IsNear({kNaN, kNaN, 0}));
  EXPECT_THAT(nn::grid_sample(image(), grid, Mode::Nearest), IsNear({0, 0, 0}));
  EXPECT_THAT(nn::grid_sample(image(), grid, Mode::Bilinear, GridPadding::Border),
              IsNear({1, 2, 1}));
  EXPECT_THAT(nn::grid_sample(image().unsqueeze(0), pad(grid, {0, 1}).unsqueeze(0)),
              IsNear({0, 0, 0}));
}

TEST_P(Resampling, TakesAnEmptyBatch) {
  EXPECT_THAT(nn::interpolate(zeros({0, 3, 4, 4}), 2).sizes(), ElementsAre(0, 3, 2, 2));
  EXPECT_THAT(nn::grid_sample(zeros({0, 3, 4, 4}), zeros({0, 5, 6, 2})).sizes(),
              ElementsAre(0, 3, 5, 6));
}

TEST_P(Resampling, FusesWithWhatFollows) {
  const Tensor x = rand({2, 16, 40, 40}).eval();
  const Tensor y = nn::interpolate(x, 64, Mode::Bilinear) * 2 - 1;
  EXPECT_EQ(cost_of([&] { y.eval(); }), (Cost{1, 1}));
}

TEST_P(Resampling, SaysWhatIsWrong) {
  const Tensor x = image(), grid = zeros({1, 2, 2, 2});
  EXPECT_ERROR(nn::interpolate(x[0][0], 2), ShapeError, "add what it lacks with unsqueeze()");
  EXPECT_ERROR(nn::interpolate(x, 2, Mode::Linear), ShapeError, "Bilinear or Bicubic for 4");
  EXPECT_ERROR(nn::interpolate(x, {2, 0}), ValueError, "sizes is [2, 0]; the least is 1");
  EXPECT_ERROR(nn::interpolate(x, 2, Mode::Nearest, true), ValueError, "align_corners needs");
  EXPECT_ERROR(nn::interpolate(x, 2, Mode::Area, false, true), ValueError, "antialias needs");
  EXPECT_ERROR(nn::interpolate(x.to(DType::Int32), 2), TypeError, "a floating dtype or UInt8");
  EXPECT_ERROR(nn::interpolate(x, INT32_MAX), LimitError, "interpolate");
  EXPECT_ERROR(nn::grid_sample(x[0], grid), ShapeError, "the input has sizes [1, 2, 3]");
  EXPECT_ERROR(nn::grid_sample(x, zeros({2, 2, 2, 2})), ShapeError, "needs the same batch");
  EXPECT_ERROR(nn::grid_sample(x, grid.to(DType::Float64)), TypeError, "one floating dtype");
  EXPECT_ERROR(nn::grid_sample(x, grid, Mode::Area), ValueError, "Bilinear, Nearest or Bicubic");
  EXPECT_ERROR(nn::grid_sample(zeros({1, 1, 0, 2}), grid), ShapeError, "may be empty");
}

}  // namespace
}  // namespace sinter::test
