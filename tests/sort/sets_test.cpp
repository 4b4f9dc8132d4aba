// `searchsorted`, `unique` and `isin`.
#include <set>

#include "sort/inputs.hpp"

namespace sinter::test {
namespace {

using ::testing::ElementsAre;

TEST(SearchSorted, AgreesWithCountingInEveryDtype) {
  Generator random(1);
  for (const DType dtype : kRealDTypes) {
    const auto draw = [&](int64_t count) { return (randn({3, count}, random) * 50).to(dtype); };
    const Tensor sorted = sort(draw(101)).values, values = draw(29);
    const Tensor elements = sorted.unsqueeze(1), wanted = values.unsqueeze(2);
    EXPECT_EQ(ints(searchsorted(sorted, values)), ints(sum(elements < wanted, 2))) << dtype;
    EXPECT_EQ(ints(searchsorted(sorted, values, Side::Right)), ints(sum(elements <= wanted, 2)))
        << dtype;
  }
}

TEST(SearchSorted, AtTheEndsOfTheWidestKeys) {
  const Tensor ends = tensor({INT64_MIN, INT64_MAX});
  EXPECT_THAT(ints(searchsorted(ends, ends)), ElementsAre(0, 1));
  EXPECT_THAT(ints(searchsorted(ends, ends, Side::Right)), ElementsAre(1, 2));
}

TEST(SearchSorted, AFewValuesFindWhatPromotionWouldGive) {
  using enum DType;
  Generator random(2);
  // In most of these, different elements become equal.
  for (const auto& [stored, common] : {std::pair(Int32, Float16),
                                       {Int64, BFloat16},
                                       {Int32, Float32},
                                       {UInt64, Float32},
                                       {Int64, Float64},
                                       {UInt8, Int16},
                                       {Bool, Int8},
                                       {Float16, Float64}}) {
    const Tensor sorted = msort(random_bits({20000}, stored, random)), promoted = sorted.to(common);
    const Tensor values = promoted.slice(0, 5, {}, 3990).clone().eval();
    for (const Side side : {Side::Left, Side::Right}) {
      reset_stats();
      const Tensor places = searchsorted(sorted, values, side);
      EXPECT_EQ(launches(), 0);
      EXPECT_EQ(ints(places), ints(searchsorted(promoted, values, side))) << stored << common;
    }
  }
}

TEST(SearchSorted, ReadsStridedRowsWhereTheyLie) {
  const Tensor sorted = arange(6000).view({1000, 3, 2}).permute({2, 1, 0}).eval();
  const Tensor values = full({2, 3, 1}, 603, DType::Int64).eval();
  reset_stats();
  EXPECT_THAT(ints(searchsorted(sorted, values)), ElementsAre(101, 101, 100, 101, 100, 100));
  EXPECT_EQ(launches(), 0);
}

TEST(SearchSorted, InASequenceTooLongToCopy) {
  const int64_t length = int64_t{1} << 50;
  const Tensor sevens = tensor({7}).expand({length});
  EXPECT_THAT(ints(searchsorted(sevens, tensor({6.5, 7.5}))), ElementsAre(0, length));
  EXPECT_EQ(searchsorted(sevens, 7, Side::Right).item<int64_t>(), length);
}

TEST(Unique, AgreesWithAMapInEveryDtype) {
  Generator random(3);
  for (const DType dtype : kRealDTypes) {
    const Tensor x = round(randn({50, 40}, random) * 30).to(dtype).t();
    std::map<double, int64_t> seen;
    for (const double value : x.to_vector<double>()) ++seen[value];
    const auto [values, inverse, counts] = x.unique(true, true, true);
    ASSERT_EQ(values.numel(), seen.size()) << dtype;
    for (int64_t i = 0; const auto& [value, count] : seen) {
      EXPECT_EQ(values[i].item<double>(), value) << dtype;
      EXPECT_EQ(counts[i++].item<int64_t>(), count) << dtype;
    }
    EXPECT_TRUE(equal(take(values, inverse), x)) << dtype;
    EXPECT_TRUE(same_bits(unique(x), values)) << dtype;
  }
}

TEST(Unique, TheZerosAreOneAndEachNanIsItsOwn) {
  const auto [values, inverse, counts] = unique(tensor({NAN, -0.0F, NAN, 0.0F}), true, true, true);
  EXPECT_TRUE(std::signbit(values[0].item<float>()));
  EXPECT_THAT(ints(inverse), ElementsAre(1, 0, 2, 0));
  EXPECT_THAT(ints(counts), ElementsAre(2, 1, 1));
}

TEST(Unique, SlicesComeInLexicographicOrder) {
  Generator random(4);
  const Tensor x = randint(-1, 2, {7, 3000}, random, DType::Int8);
  std::set<Indices> columns;
  for (const Tensor& column : x.unbind(1)) columns.insert(ints(column));
  const auto [values, inverse, counts] = unique(x, true, true, false, 1);
  ASSERT_EQ(values.size(1), columns.size());
  for (int64_t i = 0; const Indices& column : columns)
    EXPECT_EQ(ints(values.select(1, i++)), column);
  EXPECT_TRUE(equal(index_select(values, 1, inverse), x));
  EXPECT_FALSE(counts.defined());
}

TEST(Unique, NoSlicesGiveARowMajorResult) {
  EXPECT_THAT(unique(zeros({4, 0}), true, false, false, 1).values.strides(), ElementsAre(1, 1));
}

TEST(Unique, ConsecutiveKeepsTheOrder) {
  const auto [values, inverse, counts] = unique_consecutive(tensor({3, 3, 1, 3, 3, 3}), true, true);
  EXPECT_THAT(ints(values), ElementsAre(3, 1, 3));
  EXPECT_THAT(ints(inverse), ElementsAre(0, 0, 1, 2, 2, 2));
  EXPECT_THAT(ints(counts), ElementsAre(2, 1, 3));
}

TEST(Unique, LeavesTheStandardAlgorithmInReach) {
  std::vector<int> numbers{1, 1, 2};
  EXPECT_EQ(unique(numbers.begin(), numbers.end()) - numbers.begin(), 2);
  using sinter::unique;
  using std::unique;
  EXPECT_THAT(ints(unique(tensor(numbers), true, true).values), ElementsAre(1, 2));
}

TEST(IsIn, AgreesWithComparingAllPairs) {
  Generator random(5);
  for (const int64_t count : {0, 3, 500}) {
    const Tensor x = where(rand({20, 30}, random) < 0.1, NAN, round(randn({20, 30}, random) * 99));
    const Tensor others = cat({randint(-150, 150, {count}, random, DType::Float64), tensor({NAN})});
    const Tensor want = any(x.unsqueeze(2) == others, 2);
    EXPECT_TRUE(same_bits(isin(x, others), want)) << count;
    EXPECT_TRUE(same_bits(x.isin(others, false, /*invert=*/true), ~want)) << count;
  }
}

TEST(IsIn, TakesANumberOnEitherSideAndDoesNotWrapIt) {
  const Tensor bytes = tensor({44, 7}, DType::UInt8);
  EXPECT_THAT(ints(isin(bytes, 7)), ElementsAre(false, true));
  EXPECT_THAT(ints(isin(bytes, 300)), ElementsAre(false, false));
  EXPECT_TRUE(isin(44, bytes).item<bool>());
  EXPECT_FALSE(isin(300, bytes).item<bool>());
}

TEST(Sets, RefuseWhatTheyCannotCompare) {
  const Tensor x = zeros({0, 3});
  EXPECT_ERROR(unique(x, true, false, false, 1), ShapeError, "unique: the slices of [0, 3]");
  EXPECT_ERROR(unique_consecutive(tensor(1), false, false, 0), IndexError, "zero dimensions");
  EXPECT_ERROR(unique(complex(x, x)), TypeError, "unique: Complex64 values have no order");
  EXPECT_ERROR(isin(x > 0, x), TypeError, "isin: needs integers or real numbers, not Bool");
  EXPECT_ERROR(isin(x, Tensor()), Error, "isin");
}

TEST(Sets, PassOnTheFaultsOfTheirInputs) {
  const auto bad = [] { return take(zeros({2}), tensor({9}, DType::Int64)); };
  EXPECT_ERROR(unique(bad()), IndexError, "index 9");
  EXPECT_ERROR(isin(zeros({0}), bad()).eval(), IndexError, "index 9");
  EXPECT_ERROR(searchsorted(bad(), zeros({0})).eval(), IndexError, "index 9");
}

}  // namespace
}  // namespace sinter::test
