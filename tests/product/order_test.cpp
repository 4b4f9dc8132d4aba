// Every way to a product gives the bits of the order that problem/product_order.hpp states.
#include <sinter/nn.hpp>

#include "product/draw.hpp"
#include "support/plain_product.hpp"

namespace sinter::test {
namespace {

SINTER_BACKEND_SUITE(ProductOrder);

constexpr auto kReproducible = MatmulMode::Reproducible;

bool deals_terms(const Tensor& a, const Tensor& b) {
  const auto is_matrix = [](const Tensor& rows, int64_t vectors) {
    return rows.stride(1) == 1 && rows.size(1) >= 32 &&
           vectors <= std::min<int64_t>(rows.size(0), 4);
  };
  return is_matrix(a, b.size(1)) || is_matrix(b.t(), a.size(0));
}

// Conversions keep the order of the dimensions in memory, but close any gaps.
Tensor stated_product(const Tensor& a, const Tensor& b) {
  const DType dtype = a.dtype(), wide = !is_floating_point(dtype) ? DType::Int64
                                        : dtype == DType::Float64 ? dtype
                                                                  : DType::Float32;
  const Tensor left = a.to(wide).eval(), right = b.to(wide).eval();
  return plain_product(left, right, deals_terms(left, right)).to(dtype);
}

TEST_P(ProductOrder, HoldsForAnySizesLayoutsAndDtypes) {
  const IntList sides = {1,  2,  3,  4,  5,  7,   8,   9,   13,  16,
                         17, 31, 32, 50, 67, 130, 257, 300, 530, 1100};
  const int count = GetParam() == Backend::Jit ? 30 : 250;
  for (int seed = 0; seed < rounds(count); ++seed) {
    Random random(seed);
    int64_t m = 1, k = 1, n = 1;
    while (m * n == 1 || m * k * n > 500'000)
      for (int64_t* side : {&m, &k, &n}) *side = random.one_of(sides);
    const DType dtype = random.one_of({DType::Float32, DType::Float32, DType::Float32,
                                       DType::Float64, DType::BFloat16, DType::Float16, DType::Int8,
                                       DType::UInt8, DType::Int16, DType::Int32, DType::Int64});
    const Tensor a = any_matrix(random, m, k, dtype), b = any_matrix(random, k, n, dtype);
    ASSERT_TRUE(has_bits_of(matmul(a, b, kReproducible), stated_product(a, b)))
        << "seed " << seed << '\n'
        << explain(matmul(a, b, kReproducible));
  }
}

TEST_P(ProductOrder, HoldsAcrossBlocksChunksAndThreads) {
  for (const auto [m, k, n] : {std::array<int64_t, 3>{1600, 9, 70},
                               {14, 300, 600},
                               {1, 40, 4200},
                               {3, 33'000, 17},
                               {6, 17'000, 9},
                               {2, 4200, 530}})
    for (const bool by_rows : {true, false}) {
      const Tensor a = noise({m, k}), b = by_rows ? noise({k, n}) : noise({n, k}).t();
      const Tensor wanted = stated_product(a, b);
      for (const int threads : {1, 3}) {
        set_num_threads(threads);
        EXPECT_TRUE(has_bits_of(matmul(a, b, kReproducible), wanted)) << m << ' ' << k << ' ' << n;
      }
    }
}

TEST_P(ProductOrder, HoldsForWeightsThatAreConvertedOnTheWay) {
  for (const DType stored : {DType::Int8, DType::UInt8, DType::BFloat16, DType::Float16})
    for (const int64_t rows : {1, 2, 3, 5, 20})
      for (const Tensor& w : {noise({77, 45}, stored), Tensor(noise({45, 77}, stored).t())}) {
        const Tensor x = noise({rows, 77});
        EXPECT_TRUE(has_bits_of(matmul(x, w.to(DType::Float32), kReproducible),
                                stated_product(x, w.to(DType::Float32))));
      }
}

TEST_P(ProductOrder, HoldsForAMatrixTimesItsOwnTranspose) {
  for (const DType dtype : {DType::Float32, DType::Float64})
    for (const Tensor& a : {noise({40, 401}, dtype), Tensor(noise({401, 40}, dtype).t())})
      for (const int threads : {1, 3}) {
        set_num_threads(threads);
        EXPECT_TRUE(has_bits_of(matmul(a.t(), a, kReproducible), stated_product(a.t(), a)));
        const Tensor twice = stack({a, a * 2}).eval();
        EXPECT_TRUE(has_bits_of(matmul(twice.transpose(1, 2), twice, kReproducible)[1],
                                stated_product(twice[1].t(), twice[1])));
      }
}

// Sums of whole numbers are the same in any order, and so also in BLAS's.
TEST_P(ProductOrder, LeavesAMatrixTimesItsOwnTransposeWholeInTheDefaultMode) {
  for (const DType dtype : {DType::Float32, DType::Float64})
    for (const int threads : {1, 3}) {
      set_num_threads(threads);
      const Tensor a = round(noise({2, 130, 401}, dtype) * 8).eval(), b = a.mT().contiguous();
      EXPECT_TRUE(equal(matmul(a.mT(), a), matmul(b, a, kReproducible)));
      EXPECT_TRUE(equal(matmul(b, b.mT()), matmul(b, a, kReproducible)));
    }
}

TEST_P(ProductOrder, EachMatrixOfABatchHasItsOwnBits) {
  for (const int64_t side : {3, 8, 20}) {
    const Tensor a = noise({2, 3, side, side}), b = noise({3, side, side}).transpose(1, 2);
    const Tensor all = matmul(a, b, kReproducible).eval();
    for (int i = 0; i < 6; ++i)
      EXPECT_TRUE(has_bits_of(all[i / 3][i % 3], stated_product(a[i / 3][i % 3], b[i % 3])));
  }
}

// One output channel of few terms is unrolled, and many go through tiles.
TEST_P(ProductOrder, AConvolutionIsTheProductOfItsWindowsAndItsWeights) {
  for (const int64_t outputs : {1, 5, 20})
    for (const int64_t inputs : {2, 35})
      for (const bool channels_last : {false, true}) {
        const auto format = channels_last ? MemoryFormat::ChannelsLast : MemoryFormat::Contiguous;
        const IntList order = channels_last ? IntList{0, 2, 3, 1} : IntList{0, 1, 2, 3};
        const Tensor x = noise({1, inputs, 6, 21}).contiguous(format).eval(),
                     w = noise({outputs, inputs, 3, 3}).contiguous(format).eval();
        const Tensor windows = pad(x[0], {1, 1, 1, 1}).unfold(1, 3, 1).unfold(2, 3, 1);
        const Tensor patches = windows.permute({1, 2, 0, 3, 4}).flatten(0, 1).permute(order);
        const Tensor wanted =
            plain_product(w.permute(order).flatten(1), patches.flatten(1).t(), false);
        EXPECT_TRUE(has_bits_of(nn::conv2d(x, w, {}, 1, 1)[0].flatten(1), wanted));
      }
}

TEST_P(ProductOrder, ADepthwiseConvolutionIsAProductForEachChannel) {
  for (const auto format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast})
    for (const auto [channels, side, step] :
         {std::array{5, 37, 1}, {131, 7, 1}, {23, 14, 1}, {23, 37, 2}, {131, 13, 2}}) {
      const Tensor x = noise({1, channels, side, side}).contiguous(format).eval(),
                   w = noise({channels, 1, 5, 5});
      EXPECT_THAT(explain(nn::conv2d(x, w, {}, step, 2, 1, channels)),
                  ::testing::HasSubstr("tiles"));
      const Tensor got = nn::conv2d(x, w, {}, step, 2, 1, channels).eval();
      for (const int channel : {0, channels / 2, channels - 1}) {
        const Tensor windows =
            pad(x[0][channel], {2, 2, 2, 2}).unfold(0, 5, step).unfold(1, 5, step);
        EXPECT_TRUE(
            has_bits_of(got[0][channel].reshape({-1, 1}),
                        plain_product(windows.reshape({-1, 25}), w[channel].view({25, 1}), false)));
      }
    }
}

TEST_P(ProductOrder, ManyTermsStayAccurate) {
  const Tensor tenths = full({2'000'000, 2}, 0.1F).eval();
  const auto sum = matmul(tenths.t(), ones_like(tenths).eval(), kReproducible)[0][1].item<double>();
  EXPECT_NEAR(sum / (2'000'000 * double{0.1F}), 1, 5e-6);
}

}  // namespace
}  // namespace sinter::test
