// `randperm` and `multinomial`. The seeds are fixed, so no test fails by chance.
#include <cfloat>

#include "sort/inputs.hpp"

namespace sinter::test {
namespace {

using ::testing::AnyOf;
using ::testing::Each;
using ::testing::ElementsAre;

// Each outcome must come within four standard deviations of as often as expected.
void expect_distribution(const Indices& outcomes, const std::map<int64_t, double>& chances) {
  std::map<int64_t, double> counts;
  for (const int64_t outcome : outcomes) ++counts[outcome];
  EXPECT_EQ(counts.size(), chances.size());
  for (const auto& [outcome, chance] : chances) {
    const double mean = chance * static_cast<double>(outcomes.size());
    EXPECT_NEAR(counts[outcome], mean, 4 * std::sqrt(mean * (1 - chance))) << outcome;
  }
}

SINTER_BACKEND_SUITE(Sampling);

TEST_P(Sampling, ASeedGivesTheSameDrawsInEveryRelease) {
  Generator random(42);
  const Tensor weights = tensor({1.0F, 2.0F, 3.0F, 4.0F, 5.0F});
  EXPECT_THAT(ints(randperm(8, random)), ElementsAre(1, 5, 3, 7, 4, 6, 2, 0));
  EXPECT_THAT(ints(multinomial(weights, 8, true, random)), ElementsAre(1, 2, 3, 3, 1, 3, 4, 2));
  EXPECT_THAT(ints(weights.multinomial(5, false, random)), ElementsAre(3, 0, 1, 4, 2));
}

TEST_P(Sampling, FollowsTheDefaultGenerator) {
  Generator own(11);
  manual_seed(11);
  EXPECT_EQ(ints(randperm(50)), ints(randperm(50, own)));
  EXPECT_EQ(ints(multinomial(ones({50}), 9)), ints(multinomial(ones({50}), 9, false, own)));
  EXPECT_NE(ints(randperm(50)), ints(randperm(50)));
}

TEST(RandPerm, HoldsEachIntegerOnce) {
  for (const int64_t n : {0, 1, 2, 100000}) EXPECT_TRUE(equal(msort(randperm(n)), arange(n))) << n;
  EXPECT_TRUE(same_bits(msort(randperm(256, DType::UInt8)), arange(256).to(DType::UInt8)));
}

TEST(RandPerm, EachOrderIsAsLikely) {
  Generator random(1);
  Indices orders;
  for (int i = 0; i < 3000; ++i) {
    const Indices order = ints(randperm(3, random));
    orders.push_back(10 * order[0] + order[1]);
  }
  const double p = 1.0 / 6;
  expect_distribution(orders, {{1, p}, {2, p}, {10, p}, {12, p}, {20, p}, {21, p}});
}

TEST(RandPerm, RefusesADtypeThatCannotCountSoFar) {
  EXPECT_ERROR(randperm(257, DType::UInt8), ValueError,
               "UInt8 does not hold every integer up to 256");
  EXPECT_ERROR(randperm(2050, DType::Float16), ValueError, "choose a wider dtype");
  EXPECT_ERROR(randperm(2, DType::Bool), TypeError, "randperm: cannot count in Bool");
  EXPECT_ERROR(randperm(-1), Error, "randperm");
}

TEST(Multinomial, WithReplacementFollowsEachRowsWeights) {
  Generator random(2);
  for (const DType dtype : {DType::Float16, DType::BFloat16, DType::Float32, DType::Float64}) {
    const Tensor weights = tensor({{0, 1, 0, 3, 4, 0}, {5, 0, 0, 0, 0, 15}}, dtype);
    const Tensor drawn = multinomial(weights, 20000, true, random);
    expect_distribution(ints(drawn[0]), {{1, 0.125}, {3, 0.375}, {4, 0.5}});
    expect_distribution(ints(drawn[1]), {{0, 0.25}, {5, 0.75}});
  }
}

TEST(Multinomial, WithoutReplacementDrawsFromWhatIsLeft) {
  Generator random(3);
  const Tensor weights = tensor({1.0F, 0.0F, 3.0F, 4.0F}).expand({20000, 4});
  const Tensor drawn = multinomial(weights, 2, false, random);
  expect_distribution(ints(10 * drawn(All, 0) + drawn(All, 1)), {{2, 1.0 / 8 * 3 / 7},
                                                                 {3, 1.0 / 8 * 4 / 7},
                                                                 {20, 3.0 / 8 * 1 / 5},
                                                                 {23, 3.0 / 8 * 4 / 5},
                                                                 {30, 4.0 / 8 * 1 / 4},
                                                                 {32, 4.0 / 8 * 3 / 4}});
  expect_distribution(ints(multinomial(weights, 1, false, random)),
                      {{0, 0.125}, {2, 0.375}, {3, 0.5}});
}

TEST(Multinomial, WeightsOfAnySize) {
  EXPECT_THAT(ints(multinomial(tensor({DBL_MAX, 0.0, DBL_MAX}), 99, true)), Each(AnyOf(0, 2)));
  EXPECT_THAT(ints(multinomial(tensor({0.0, DBL_TRUE_MIN, 0.0}), 99, true)), Each(1));
  EXPECT_THAT(ints(multinomial(tensor({0.0, DBL_TRUE_MIN, DBL_MAX}), 3)), ElementsAre(2, 1, 0));
}

TEST(Multinomial, NoRowsGiveNoSamples) {
  for (const bool replacement : {false, true})
    EXPECT_THAT(multinomial(ones({0, 3}), 2, replacement).sizes(), ElementsAre(0, 2));
}

TEST(Multinomial, RefusesBadWeightsAndCounts) {
  for (const bool replacement : {false, true})
    for (const float bad : {-1.0F, 0.0F, INFINITY, NAN})
      EXPECT_ERROR(multinomial(tensor({{1.0F, 1.0F}, {0.0F, bad}}), 2, replacement), ValueError,
                   "multinomial: the weights of row 1");
  EXPECT_ERROR(multinomial(ones({3}), 4), ValueError, "cannot draw 4 of 3 without replacement");
  EXPECT_ERROR(multinomial(ones({3}), 0), ValueError, "multinomial: 0 samples");
  EXPECT_ERROR(multinomial(ones({2, 0}), 1, true), ShapeError, "nothing to draw");
  EXPECT_ERROR(multinomial(ones({2, 2, 2}), 1), ShapeError, "sizes [2, 2, 2]");
  EXPECT_ERROR(multinomial(tensor({1, 2}), 1), TypeError, "needs floating weights, not Int32");
}

}  // namespace
}  // namespace sinter::test
