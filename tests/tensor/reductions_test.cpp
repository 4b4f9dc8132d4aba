// The values of reductions: accuracy, special values, and the same bits however they are run.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <limits>

#include "support/backends.hpp"

namespace sinter {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::IsNan;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInf = std::numeric_limits<float>::infinity();

SINTER_BACKEND_SUITE(Reductions);

TEST_P(Reductions, LongSumsDoNotStall) {
  EXPECT_EQ(ones({40'000'000}).sum().item<float>(), 4e7F);
  EXPECT_THAT(ones({20'000'000, 2}).sum(0).to_vector<float>(), ElementsAre(2e7F, 2e7F));
  EXPECT_EQ(ones({5000}, DType::BFloat16).sum().item<float>(), 4992);
  EXPECT_EQ(ones({5000}, DType::UInt8).sum().item<int64_t>(), 5000);
}

TEST_P(Reductions, CountsPastTwoToThe31) {
  const int64_t count = (int64_t{1} << 31) + 5;
  EXPECT_EQ(tensor({int64_t{1}}).expand({count}).sum().item<int64_t>(), count);
}

TEST_P(Reductions, UnusedLanesHoldTheIdentity) {
  const Tensor x = arange(40, 21, -1, DType::UInt8).eval();
  EXPECT_EQ(x.amin().item<int>(), 22);
  EXPECT_EQ(x.argmin().item<int>(), 18);
  EXPECT_EQ((-x.to(DType::Int8)).amax().item<int>(), -22);
  EXPECT_EQ((zeros({19}).eval() + 1).sum().item<float>(), 19);
  EXPECT_EQ((zeros({19}).eval() + 2).prod().item<float>(), 1 << 19);
  EXPECT_TRUE((x > 0).all().item<bool>());
  EXPECT_FALSE((x == 0).any().item<bool>());
}

TEST_P(Reductions, NanIsBothTheLargestAndTheSmallest) {
  for (const int copies : {1, 67}) {
    const Tensor x = tensor({2.0F, 9.0F, kNan, -4.0F, kNan}).repeat(copies).eval();
    EXPECT_THAT(x.max().item<float>(), IsNan());
    EXPECT_THAT(x.min().item<float>(), IsNan());
    EXPECT_EQ(x.argmax().item<int>(), 2);
    EXPECT_EQ(x.argmin().item<int>(), 2);
    for (const Tensor& passed :
         std::vector<Tensor>{maximum(x, 5), maximum(5, x), clamp(x, 0, 1), relu(x)})
      EXPECT_TRUE(equal(isnan(passed), isnan(x)));
  }
}

TEST_P(Reductions, TheFirstOfEqualExtremesWins) {
  for (const int copies : {1, 67, 100'000}) {
    const Tensor x = tensor({1, 7, 7}).repeat(copies).eval();
    EXPECT_EQ(x.argmax().item<int>(), 1);
    EXPECT_EQ(x.flip(0).argmin().item<int>(), 2);
  }
}

TEST_P(Reductions, IndicesCountInLogicalOrder) {
  const Tensor x = tensor({{5, 1, 7}, {4, 8, 6}});
  EXPECT_EQ((x.t() + 1).argmin().item<int>(), 2);
  EXPECT_EQ((x.t() + 1).argmax().item<int>(), 3);

  const Tensor wide = zeros({67, 131});
  wide[5][130] = 1;
  wide[66][3] = 1;
  EXPECT_EQ(wide.argmax().item<int>(), 5 * 131 + 130);
  EXPECT_EQ(wide.t().argmax().item<int>(), 3 * 67 + 66);
}

TEST_P(Reductions, MaxGivesValuesAndIndices) {
  const Tensor x = tensor({{5, 1, 7}, {4, 8, 6}});
  const auto [largest, where_largest] = max(x, 1);
  EXPECT_THAT(largest.to_vector<int>(), ElementsAre(7, 8));
  EXPECT_THAT(where_largest.to_vector<int>(), ElementsAre(2, 1));

  const auto [smallest, where_smallest] = x.min(0, true);
  smallest.zero_();
  EXPECT_THAT(where_smallest.sizes(), ElementsAre(1, 3));
  EXPECT_THAT(where_smallest.to_vector<int>(), ElementsAre(1, 0, 1));
}

TEST_P(Reductions, MaxAndMinLiveBesideThoseOfStd) {
  using std::max;
  using std::min;
  const Tensor a = tensor({1, 9});
  Tensor b = tensor({4, 2});
  EXPECT_EQ(max(1, 2), 2);
  EXPECT_EQ(max(a).item<int>(), 9);
  EXPECT_THAT(max(a, a).to_vector<int>(), ElementsAre(1, 9));
  EXPECT_THAT(max(a, b).to_vector<int>(), ElementsAre(4, 9));
  EXPECT_THAT(min(b, b).to_vector<int>(), ElementsAre(4, 2));
  EXPECT_THAT(min(a * 2, b * 2).to_vector<int>(), ElementsAre(2, 4));
}

// Fifty million terms, as one stored block that a stride of 0 repeats.
TEST_P(Reductions, FiftyMillionTermsSumWithinOnePartInAMillion) {
  constexpr int64_t kBlock = 100'000, kCopies = 500;
  Generator random(1);
  const Tensor block = rand({kBlock, 2}, random).eval();
  const std::vector<double> terms = block.to_vector<double>();
  double exact[2] = {};
  for (size_t i = 0; i < terms.size(); ++i) exact[i % 2] += kCopies * terms[i];

  const Tensor columns = block.expand({kCopies, kBlock, 2}).sum({0, 1});
  const Tensor rows = block.t().contiguous().unsqueeze(1).expand({2, kCopies, kBlock}).sum({1, 2});
  const Tensor constant = full({kCopies * kBlock}, 0.1F).sum();
  for (const int i : {0, 1}) {
    EXPECT_NEAR(columns[i].item<double>() / exact[i], 1, 1e-6);
    EXPECT_NEAR(rows[i].item<double>() / exact[i], 1, 1e-6);
  }
  EXPECT_NEAR(constant.item<double>() / (double{0.1F} * kCopies * kBlock), 1, 1e-6);
}

TEST_P(Reductions, WideColumnsSumAccurately) {
  const Tensor sums = full({1'000'000, 50}, 0.1F).sum(0);
  EXPECT_THAT(sums.to_vector<float>(), Each(FloatNear(1e5F, 0.1F)));
}

TEST_P(Reductions, VarianceIsStableFarFromZero) {
  Generator random(2);
  for (const double centre : {1e3, 1e6}) {
    const Tensor x = (centre + randn({20'000, 3}, random)).eval();
    const Tensor wide = x.to(DType::Float64) - centre;
    EXPECT_TRUE(allclose(var(x, 0).to(DType::Float64), var(wide, 0), 1e-5));
    EXPECT_TRUE(allclose(stddev(x).to(DType::Float64), stddev(wide), 1e-5));
  }
  EXPECT_THAT(stddev(full({3, 1001}, 1234.567), 1).to_vector<float>(), Each(FloatNear(0, 1e-6F)));
}

TEST_P(Reductions, RunningTotalsDoNotStall) {
  const Tensor totals = cumsum(cat({tensor({0x1p24F}), ones({1000})}), 0);
  EXPECT_EQ(totals[-1].item<float>(), 0x1p24F + 1000);
}

TEST_P(Reductions, ExponentialsDoNotOverflow) {
  const Tensor x = tensor({{1000.0F, 1000.0F}, {-kInf, 0.0F}});
  EXPECT_THAT(softmax(x, 1).to_vector<float>(), ElementsAre(0.5F, 0.5F, 0, 1));
  EXPECT_THAT(log_softmax(x, 1)[1].to_vector<float>(), ElementsAre(-kInf, 0));
  EXPECT_FLOAT_EQ(logsumexp(x[0]).item<float>(), 1000 + std::log(2.0F));
  EXPECT_EQ(logsumexp(tensor({-kInf, -kInf})).item<float>(), -kInf);
  EXPECT_EQ(logsumexp(tensor({kInf, 1.0F})).item<float>(), kInf);
}

TEST_P(Reductions, NoElementsGiveTheIdentity) {
  const Tensor none = empty({0, 2});
  EXPECT_THAT(sum(none, 0).to_vector<float>(), ElementsAre(0, 0));
  EXPECT_THAT(prod(none, 0).to_vector<float>(), ElementsAre(1, 1));
  EXPECT_THAT(logsumexp(none, 0).to_vector<float>(), ElementsAre(-kInf, -kInf));
  EXPECT_THAT(mean(none).item<float>(), IsNan());
  EXPECT_THAT(var(none).item<float>(), IsNan());
  EXPECT_TRUE(all(none).item<bool>());
  EXPECT_FALSE(any(none).item<bool>());
  EXPECT_THAT(amax(none, 1).sizes(), ElementsAre(0));
}

TEST_P(Reductions, ComplexValuesReduce) {
  using Z = std::complex<double>;
  const Tensor z = tensor({Z(1, 2), Z(0, 1), Z(3, 0), Z(-2, 1), Z(3, 1)});
  EXPECT_EQ(sum(z).item<Z>(), Z(5, 5));
  EXPECT_EQ(mean(z).item<Z>(), Z(1, 1));
  EXPECT_EQ(prod(z).item<Z>(), Z(39, -27));
  EXPECT_THAT(cumprod(z, 0).to_vector<Z>(),
              ElementsAre(Z(1, 2), Z(-2, 1), Z(-6, 3), Z(9, -12), Z(39, -27)));
  EXPECT_EQ(var(z).item<double>(), 5);
  EXPECT_EQ(norm(z).item<double>(), std::sqrt(30.0));
}

TEST_P(Reductions, AResultNeverAliasesItsInput) {
  const Tensor x = tensor({{3.0F}});
  for (const Tensor& result :
       {sum(x, 0), amax(x), cumsum(x, 0), flip(x, 0), roll(x, 1, 0), cat({x}), pad(x, {0, 0}),
        repeat(x, {1, 1}), diff(x, 0), sort(x).values}) {
    result.zero_();
    EXPECT_EQ(x.item<float>(), 3);
  }
}

// Each formula's result as bytes.
std::vector<std::vector<char>> bits_of_reductions(const Tensor& x, bool fused) {
  const Tensor y = fused ? Tensor(x * x - x) : (x * x - x).eval();
  std::vector<std::vector<char>> all;
  for (const Tensor& result : {sum(y), sum(y, 0), sum(y, 1), var(y, 0), logsumexp(y, 1),
                               softmax(y, 1), prod(1 + y / 1000, 0)}) {
    const auto* first = static_cast<const char*>(result.data<void>());
    all.emplace_back(first, first + result.numel() * result.element_size());
  }
  return all;
}

TEST_P(Reductions, BitsDoNotDependOnThreadsBackendOrFusion) {
  Generator random(3);
  const int threads_before = num_threads();
  for (const IntList& sizes : {IntList{701, 1301}, IntList{3, 300'007}, IntList{300'007, 3}}) {
    const Tensor x = randn(sizes, random).eval();
    set_backend(Backend::Interpreter);
    set_num_threads(1);
    const auto expected = bits_of_reductions(x, false);
    set_backend(GetParam());
    for (const int threads : {1, 2, 3}) {
      set_num_threads(threads);
      EXPECT_TRUE(bits_of_reductions(x, true) == expected)
          << sizes << ", " << threads << " threads";
    }
  }
  set_num_threads(threads_before);
}

TEST(ReductionErrors, NameTheOpAndTheWayOut) {
  const Tensor x = ones({2, 3}), integers = ones({2}, DType::Int32);
  EXPECT_ERROR(sum(x, 2), IndexError, "sum: dimension 2 is out of range");
  EXPECT_ERROR(mean(x, {1, -1}), ValueError, "mean: dimensions [1, -1] name dimension 1 twice");
  EXPECT_ERROR(mean(integers), TypeError, "mean: needs a floating or complex dtype, not Int32");
  EXPECT_ERROR(softmax(integers, 0), TypeError, "convert with to(DType::Float32)");
  EXPECT_ERROR(amax(empty({0, 3}), 0), ShapeError, "amax: has no value over no elements");
  EXPECT_ERROR(norm(empty({0}), kInf), ShapeError, "norm: has no value over no elements");
  EXPECT_ERROR(argmax(x > 0), TypeError, "argmax: does not take Bool");
  EXPECT_ERROR(amin(complex(x, x)), TypeError, "amin: Complex64 values have no order");
  EXPECT_ERROR(cumsum(x, -3), IndexError, "cumsum: dimension -3");
  EXPECT_ERROR(sum(Tensor()), Error, "sum");
}

}  // namespace
}  // namespace sinter
