// Structure ops, lookups, sorting and products, at sizes and in situations that the recorded cases
// do not reach.
#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numeric>

#include "support/backends.hpp"

namespace sinter {
namespace {

using ::testing::ElementsAre;

std::vector<int> ints(const TensorLike& t) { return t.to_vector<int>(); }

SINTER_BACKEND_SUITE(Structure);

TEST_P(Structure, PaddingReflectsReplicatesAndWraps) {
  const Tensor x = tensor({1, 2, 3, 4});
  EXPECT_THAT(ints(pad(x, {2, 1}, 9)), ElementsAre(9, 9, 1, 2, 3, 4, 9));
  EXPECT_THAT(ints(pad(x, {2, 3}, PadMode::Reflect)), ElementsAre(3, 2, 1, 2, 3, 4, 3, 2, 1));
  EXPECT_THAT(ints(pad(x, {2, -1}, PadMode::Replicate)), ElementsAre(1, 1, 1, 2, 3));
  EXPECT_THAT(ints(pad(x, {1, 2}, PadMode::Circular)), ElementsAre(4, 1, 2, 3, 4, 1, 2));
}

TEST_P(Structure, ManyTensorsJoinInOrder) {
  const Tensor whole = arange(3000).view({1000, 3}).eval();
  EXPECT_TRUE(equal(cat(whole.split(1)), whole));
  EXPECT_TRUE(equal(stack(whole.unbind(), 1), whole.t()));
}

TEST_P(Structure, StackingLastCanLookChannelsLast) {
  const Tensor x = zeros({2, 4, 2, 1}).permute({0, 3, 1, 2});
  EXPECT_THAT(stack({x, x, x}, -1).strides(), ElementsAre(24, 1, 6, 3, 1));
}

TEST_P(Structure, ALaterWriteReachesNeitherPartsNorIndices) {
  const Tensor x = tensor({1, 2, 3}), index = tensor({2, 0});
  const Tensor joined = cat({x, x * 2}), flipped = flip(x, 0), picked = x.index({index});
  x.zero_();
  index.fill_(99);
  EXPECT_THAT(ints(joined), ElementsAre(1, 2, 3, 2, 4, 6));
  EXPECT_THAT(ints(flipped), ElementsAre(3, 2, 1));
  EXPECT_THAT(ints(picked), ElementsAre(3, 1));
}

TEST_P(Structure, ATensorCanBeOverwrittenWithItsOwnRearrangement) {
  const Tensor start = arange(201).eval(), x = start.clone();
  x.copy_(flip(x, 0));
  EXPECT_TRUE(equal(x, 200 - start));
  x.copy_(roll(x, 1));
  EXPECT_TRUE(equal(x, (201 - start) % 201));
  x.copy_(take(x, x));
  EXPECT_TRUE(equal(x, start));
}

TEST_P(Structure, AnIndexOutOfRangeThrowsAndIsNeverRead) {
  const Tensor x = arange(100).eval(), index = arange(67).eval();
  index[66] = int64_t{1} << 40;
  EXPECT_ERROR(index_select(x, 0, index).eval(), IndexError, "index_select: index 1099511627776");
  EXPECT_ERROR(sum(take(x, index)).eval(), IndexError, "take: index 1099511627776");
  EXPECT_ERROR(gather(x, 0, tensor({-1})).eval(), IndexError, "gather: index -1");
  EXPECT_ERROR(x.index({tensor({-101})}).eval(), IndexError, "index -101");
  EXPECT_THAT(ints(x.index({tensor({-100, -1})})), ElementsAre(0, 99));
}

TEST_P(Structure, MasksSelectInRowMajorOrder) {
  const Tensor x = arange(7 * 11 * 67).view({7, 11, 67}).eval();
  for (const int every : {1, 3, 500}) {
    const Tensor expected = arange(0, x.numel(), every), mask = x % every == 0;
    EXPECT_TRUE(equal(masked_select(x, mask), expected));
    EXPECT_TRUE(equal(x.index({mask}), expected));
    EXPECT_TRUE(equal(sum(nonzero(mask) * tensor({11 * 67, 67, 1}), 1), expected));
  }
}

TEST(Sorting, IsStableWithNanLast) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const Tensor x = tensor({0.0F, -nan, 2.0F, -0.0F, nan, -HUGE_VALF, 2.0F});
  EXPECT_THAT(ints(argsort(x)), ElementsAre(5, 0, 3, 2, 6, 1, 4));
  EXPECT_THAT(ints(argsort(x, 0, true)), ElementsAre(1, 4, 2, 6, 0, 3, 5));
  EXPECT_THAT(ints(searchsorted(sort(x).values, x)), ElementsAre(1, 5, 3, 1, 5, 0, 3));
  EXPECT_THAT(ints(searchsorted(sort(x).values, x, Side::Right)), ElementsAre(3, 7, 5, 3, 7, 1, 5));
}

TEST(Sorting, LongRowsMatchAStableSort) {
  using enum DType;
  Generator random(4);
  for (const DType dtype : {Bool, UInt8, Int8, Int16, UInt16, Int32, Int64, UInt64, Float16,
                            BFloat16, Float32, Float64}) {
    const Tensor drawn = round(randn({1500}, random) * 400) / 4;
    const Tensor x = drawn.to(dtype).eval();
    const std::vector<double> values = x.to_vector<double>();
    for (const bool descending : {false, true}) {
      std::vector<int> order(values.size());
      std::iota(order.begin(), order.end(), 0);
      const double sign = descending ? -1 : 1;
      std::ranges::sort(order, {}, [&](int i) { return std::pair(sign * values[i], i); });
      const auto [sorted, indices] = sort(x, 0, descending);
      EXPECT_EQ(ints(indices), order) << dtype;
      EXPECT_TRUE(equal(sorted, take(x, indices))) << dtype;
      for (const int k : {1, 40, 1000})
        EXPECT_EQ(ints(topk(x, k, 0, descending).indices),
                  std::vector(order.begin(), order.begin() + k))
            << dtype;
    }
  }
}

TEST(Sorting, ManyRowsAreEachSorted) {
  const Tensor x = rand({300, 1000}).eval();
  const auto [sorted, indices] = sort(x, 1);
  EXPECT_TRUE(all(diff(sorted) >= 0).item<bool>());
  EXPECT_TRUE(equal(sorted, gather(x, 1, indices)));
  EXPECT_TRUE(equal(gather(sorted, 1, searchsorted(sorted, x)), x));
}

TEST(Sorting, ASearchedNumberDoesNotWrap) {
  const Tensor bytes = tensor({10, 200}, DType::UInt8);
  EXPECT_EQ(searchsorted(bytes, 300).item<int>(), 2);
  EXPECT_EQ(searchsorted(bytes, -1).item<int>(), 0);
  EXPECT_EQ(searchsorted(bytes, 10.5).item<int>(), 1);
}

// Small whole numbers, whose sums are exact in any order.
Tensor factor(const IntList& sizes, DType dtype) {
  const auto part = [&] { return randint(-3, 4, sizes).to(DType::Float32); };
  return (is_complex(dtype) ? Tensor(complex(part(), part())) : part()).to(dtype).eval();
}

void expect_both_ways_agree(const Tensor& a, const Tensor& b) {
  EXPECT_TRUE(equal(matmul(a, b), matmul(a, b, MatmulMode::Reproducible)))
      << a.dtype() << a.sizes() << a.strides() << " by " << b.sizes() << b.strides();
}

TEST(Matmul, BlasAgreesWithTheFusedSumInEveryLayout) {
  using enum DType;
  for (const DType dtype : {Float32, Float64, Complex64, Complex128, BFloat16}) {
    const Tensor x = factor({3, 14, 14}, dtype), square = x.slice(1, 0, 7).slice(2, 0, 7);
    const std::vector<Tensor> operands = {square[0],
                                          square[1].t(),
                                          square,
                                          square.contiguous(),
                                          square.transpose(1, 2).unsqueeze(1),
                                          x[2].slice(0, 0, 14, 2).slice(1, 0, 14, 2),
                                          square[0][0].expand({7, 7}),
                                          square[1].select(1, 2)};
    for (const Tensor& a : operands)
      for (const Tensor& b : operands) expect_both_ways_agree(a, b);
    expect_both_ways_agree(square.slice(1, 0, 1), square[0]);
    expect_both_ways_agree(square.slice(2, 0, 1), square[0].slice(0, 0, 1));
  }
}

TEST(Matmul, ThreadsShareLargeProducts) {
  const int threads_before = num_threads();
  set_num_threads(3);
  const Tensor a = factor({401, 200}, DType::Float32), b = factor({200, 101}, DType::Float32);
  expect_both_ways_agree(a, b);
  expect_both_ways_agree(b.t(), a.t());
  expect_both_ways_agree(a.slice(0, 1).view({2, 200, 200}), a.slice(0, 1).view({2, 200, 200}));
  const Tensor tall = factor({5000, 200}, DType::Float32);
  expect_both_ways_agree(tall, a[0]);
  expect_both_ways_agree(a[0], tall.t());
  set_num_threads(threads_before);
}

TEST(StructureErrors, NameTheOpAndTheWayOut) {
  const Tensor x = ones({2, 3}), index = tensor({0});
  EXPECT_ERROR(cat({x, x.t()}), ShapeError, "tensor 0 has sizes [2, 3] and tensor 1 has [3, 2]");
  EXPECT_ERROR(cat({x[0][0]}), ShapeError, "use stack");
  EXPECT_ERROR(cat({}), ValueError, "cat: needs at least one tensor");
  EXPECT_ERROR(cat({x, Tensor()}), Error, "cat");
  EXPECT_ERROR(stack({x, x[0]}), ShapeError, "they must be equal");
  EXPECT_ERROR(flip(x, {0, -2}), ValueError, "name dimension 0 twice");
  EXPECT_ERROR(roll(x, {1, 2}, 0), ValueError, "give one shift for each");
  EXPECT_ERROR(pad(x, {1}), ValueError, "pad: amounts [1] must be pairs");
  EXPECT_ERROR(pad(x, {3, 0}, PadMode::Reflect), ShapeError, "cannot reflect 3 elements");
  EXPECT_ERROR(pad(x, {-2, -2}), ShapeError, "crop more than the 3 elements");
  EXPECT_ERROR(pad(x, {INT64_MAX, INT64_MAX}), LimitError, "pad");
  EXPECT_ERROR(repeat(x, {INT64_MAX, 2}), LimitError, "repeat");
  EXPECT_ERROR(repeat(x, 2), ShapeError, "repeat: counts [2] are fewer");
  EXPECT_ERROR(tril(x[0]), ShapeError, "tril: needs at least 2 dimensions");
  EXPECT_ERROR(index_select(x, 0, x[0]), TypeError, "indices must be Int64 or Int32");
  EXPECT_ERROR(gather(x, 0, index), ShapeError, "it needs as many dimensions");
  EXPECT_ERROR(x.index({x[0] > 0}), IndexError, "a mask of sizes [3] does not match");
  EXPECT_ERROR(empty({0}).index({index}), IndexError, "whose size is 0");
  EXPECT_ERROR(masked_select(x, x), TypeError, "the mask must be Bool");
  EXPECT_ERROR(topk(x, 4), ValueError, "topk: k is 4, but must be from 0 to 3");
  EXPECT_ERROR(sort(complex(x, x)), TypeError, "sort: Complex64 values have no order");
  EXPECT_ERROR(searchsorted(x, 1), ShapeError, "it must be a vector");
  EXPECT_ERROR(matmul(x, x), ShapeError, "3 columns meet 2 rows");
  EXPECT_ERROR(matmul(x, x.t().to(DType::Float64)), TypeError, "Float32 and Float64");
  EXPECT_ERROR(dot(x, x), ShapeError, "for matrices use matmul");
}

}  // namespace
}  // namespace sinter
