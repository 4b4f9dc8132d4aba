// `sort` and the selections against a plain stable sort, at lengths on both sides of each change
// of method.
#include "sort/inputs.hpp"

namespace sinter::test {
namespace {

using ::testing::ElementsAre;

void expect_selected(const ValuesAndIndices& got, const Tensor& x, const Tensor& order) {
  EXPECT_TRUE(same_bits(got.indices, order));
  EXPECT_TRUE(same_bits(got.values, picked(x, order)));
}

// Of a matrix, along its rows.
void expect_all_agree(const Tensor& x, bool descending) {
  const int64_t length = x.size(1);
  const Tensor order = stable_order(x, descending);
  expect_selected(sort(x, 1, descending), x, order);
  EXPECT_TRUE(same_bits(argsort(x, 1, descending), order));
  for (const int64_t k : {int64_t{1}, 1 + length / 100, 1 + length / 3}) {
    expect_selected(topk(x, k, 1, descending), x, order.narrow(1, 0, k));
    if (!descending)
      expect_selected(kthvalue(x, length + 1 - k, 1, true), x, order.narrow(1, length - k, 1));
  }
  if (!descending) {
    EXPECT_TRUE(same_bits(msort(x.t()).t(), picked(x, order)));
  }
}

void expect_patterns_agree(const IntList& sizes, DType dtype, bool descending = false) {
  for (const auto& [name, x] : patterns(sizes, dtype)) {
    SCOPED_TRACE(::testing::Message() << name << " of " << dtype << x.sizes());
    expect_all_agree(x, descending);
  }
}

TEST(Sort, EveryDtypeInBothDirections) {
  for (const DType dtype : kRealDTypes)
    for (const bool descending : {false, true}) {
      expect_patterns_agree({11, 37}, dtype, descending);
      expect_patterns_agree({1, 1500}, dtype, descending);
    }
}

TEST(Sort, RowsOfEverySizeOfNetwork) {
  for (const int64_t length : {1, 2, 3, 8, 9, 16, 17, 33, 100, 256, 257, 513, 1024, 1025})
    for (const DType dtype : {DType::Float32, DType::Int64})
      expect_patterns_agree({9, length}, dtype);
}

TEST(Sort, MoreShortRowsThanOneBlockHolds) { expect_patterns_agree({1001, 5}, DType::Float32); }

TEST(Sort, LongRowsAreSplitAgainAndAgain) {
  for (const DType dtype : {DType::Float32, DType::Float64})
    expect_patterns_agree({2, 20000}, dtype);
}

TEST(Sort, ClustersWithinClusters) {
  Generator random(3);
  const Tensor scales = randint(0, 60, {1, 30000}, random);
  expect_all_agree((randint(0, INT64_MAX, {1, 30000}, random) >> scales).eval(), false);
}

TEST(Sort, AnyThreadCountGivesTheSameBits) {
  const int before = num_threads();
  Generator random(5);
  for (const IntList& sizes : {IntList{1, 150000}, IntList{3, 50000}, IntList{5000, 30}}) {
    const Tensor x = round(randn(sizes, random) * 5000).eval(), order = stable_order(x);
    for (const int threads : {1, 2, 5}) {
      set_num_threads(threads);
      expect_selected(sort(x), x, order);
      expect_selected(kthvalue(x, 20, 1, true), x, order.narrow(1, 19, 1));
    }
  }
  set_num_threads(before);
}

TEST(Sort, ZerosKeepTheirSignsAndTheirOrder) {
  const Tensor x = tensor({0.0F, 1.0F, -0.0F, -1.0F, -0.0F, 0.0F});
  const Tensor want = tensor({-1.0F, 0.0F, -0.0F, -0.0F, 0.0F, 1.0F});
  EXPECT_TRUE(same_bits(sort(x).values, want));
  EXPECT_TRUE(same_bits(msort(x), want));
  EXPECT_TRUE(std::signbit(median(x).item<float>()));
}

TEST(Sort, AlongAnyDimensionOfAnyLayout) {
  Generator random(6);
  const Tensor x = randn({5, 6, 7}, random).permute({2, 0, 1}).eval();
  for (const int64_t dim : {0, 1, 2}) {
    const auto [values, indices] = sort(x, dim);
    EXPECT_TRUE(same_bits(indices.transpose(dim, -1), stable_order(x.transpose(dim, -1)))) << dim;
    EXPECT_TRUE(same_bits(values, gather(x, dim, indices))) << dim;
    EXPECT_EQ(values.strides(), x.strides());
  }
}

TEST(Sort, RowsThatAreContiguousInMemoryNeedNoKernel) {
  const Tensor x = rand({4, 5, 6}).permute({1, 2, 0}).eval();
  reset_stats();
  const auto [values, indices] = sort(x, 1);
  eval(values, indices);
  EXPECT_EQ(launches(), 0);
}

TEST(Median, IsTheLowerOfTwoOrTheFirstNan) {
  const Tensor x = tensor({{4.0F, 1.0F, 3.0F, 2.0F}, {1.0F, NAN, 0.0F, NAN}});
  const auto [values, indices] = x.median(1);
  EXPECT_THAT(values.to_vector<float>(), ElementsAre(2, ::testing::IsNan()));
  EXPECT_THAT(ints(indices), ElementsAre(3, 1));
  EXPECT_TRUE(std::isnan(median(x).item<float>()));
  EXPECT_TRUE(std::isnan(median(zeros({0, 2})).item<float>()));
}

TEST(Median, OfALongRowInEveryDtype) {
  Generator random(8);
  for (const DType dtype : kRealDTypes) {
    const Tensor x = (randn({3000}, random) * 30 + 20).to(dtype).eval();
    EXPECT_TRUE(same_bits(median(x.view({30, 100})), picked(x, stable_order(x))[1499])) << dtype;
  }
}

TEST(Median, FindsOneNanInALongRow) {
  const Tensor x = rand({2, 5000});
  x(1, 4321) = NAN;
  EXPECT_EQ(median(x, 1).indices[1].item<int>(), 4321);
  EXPECT_THAT(ints(isnan(quantile(x, 0, 1))), ElementsAre(false, true));
}

TEST(Quantile, InterpolatesInEachWay) {
  using enum QuantileInterpolation;
  const auto at = [](QuantileInterpolation how) {
    return quantile(tensor({40.0, 0.0, 10.0}), tensor({0.25, 0.625, 1.0}), 0, false, how)
        .to_vector<double>();
  };
  EXPECT_THAT(at(Linear), ElementsAre(5, 17.5, 40));
  EXPECT_THAT(at(Lower), ElementsAre(0, 10, 40));
  EXPECT_THAT(at(Higher), ElementsAre(10, 40, 40));
  EXPECT_THAT(at(Nearest), ElementsAre(0, 10, 40));
  EXPECT_THAT(at(Midpoint), ElementsAre(5, 25, 40));
}

TEST(Quantile, ManyInAnyOrderOfALongRow) {
  Generator random(9);
  const Tensor x = randperm(1 + (1 << 15), random, DType::Float64);
  const Tensor q = randint(0, 1 + (1 << 16), {50}, random, DType::Float64) / (1 << 16);
  EXPECT_TRUE(same_bits(x.quantile(q), q * (1 << 15)));
}

TEST(OrderStatistics, RefuseWhatHasNoAnswer) {
  const Tensor x = zeros({2, 3});
  EXPECT_ERROR(kthvalue(x, 0), ValueError, "kthvalue: k is 0, but must be from 1 to 3");
  EXPECT_ERROR(kthvalue(x, 1, 2), IndexError, "kthvalue: dimension 2 is out of range");
  EXPECT_ERROR(median(zeros({0, 3}), 0), ShapeError, "median: has no value over no elements");
  EXPECT_ERROR(median(zeros({0}, DType::Int32)), ShapeError, "Int32 has no NaN");
  EXPECT_ERROR(median(complex(x, x)), TypeError, "median: Complex64 values have no order");
  EXPECT_ERROR(quantile(x, 50), ValueError, "quantile: q is 50, but must be from 0 to 1");
  EXPECT_ERROR(quantile(x, tensor({0.5})), TypeError, "convert q with to(DType::Float32)");
  EXPECT_ERROR(quantile(x, x), ShapeError, "quantile: q has sizes [2, 3]");
  EXPECT_ERROR(quantile(x.to(DType::Int32), 0.5), TypeError, "needs Float32 or Float64, not Int32");
  EXPECT_ERROR(msort(Tensor()), Error, "msort");
}

}  // namespace
}  // namespace sinter::test
