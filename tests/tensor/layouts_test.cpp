// Sizes and strides of results, copies and views.
#include <numeric>

#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using Ints = std::vector<int64_t>;
using enum MemoryFormat;

Ints strides(const TensorLike& t) { return t.strides(); }
Ints sizes(const TensorLike& t) { return t.sizes(); }
Ints values(const TensorLike& t) { return t.to_vector<int64_t>(); }

Tensor counting(const IntList& shape) {
  return arange(std::accumulate(shape.begin(), shape.end(), 1, std::multiplies{})).view(shape);
}

TEST(Broadcasting, LetsASizeOfOneBecomeZero) {
  EXPECT_EQ(sizes(ones({0, 3}) + ones({1, 3})), (Ints{0, 3}));
  EXPECT_ERROR(ones({0, 3}) + ones({2, 3}), ShapeError,
               "add: sizes [0, 3] and [2, 3] do not broadcast: at dimension 0");
}

TEST(ResultStrides, AreThoseOfOpByOpEvaluation) {
  const Tensor a = ones({4, 3}).t(), b = ones({3, 4});
  const Ints columns = {1, 3}, rows = {4, 1};
  EXPECT_EQ(strides(floor_divide(a, b)), columns);
  EXPECT_EQ(strides(copysign(a, b)), columns);
  EXPECT_EQ(strides((a + b) * b), columns);
  EXPECT_EQ(strides(ones({4}) + a), columns);
  EXPECT_EQ(strides(floor_divide(b, a)), rows);
  EXPECT_EQ(strides(b * (a + b)), rows);
  EXPECT_EQ(strides(ones({3, 8}).slice(1, 0, 8, 2) + 1), rows);
}

TEST(ResultStrides, AreRowMajorWherePyTorchIgnoresTheOperand) {
  const Tensor a = ones({4, 3}).t();
  EXPECT_EQ(strides(pow(a, 2.5)), (Ints{1, 3}));
  EXPECT_EQ(strides(pow(2.5, a)), (Ints{4, 1}));
  EXPECT_EQ(strides(angle(complex(a, a))), (Ints{4, 1}));
}

std::vector<Tensor> likenesses(const Tensor& x) {
  return {empty_like(x), zeros_like(x), ones_like(x), full_like(x, 2),
          rand_like(x),  randn_like(x), x.clone(),    x.to(DType::Int8)};
}

TEST(PreservedLayout, OfADenseTensorIsExact) {
  const Tensor x = empty_strided({3, 1, 4}, {1, 77, 3});
  for (const Tensor& like : likenesses(x)) EXPECT_EQ(strides(like), (Ints{1, 77, 3}));
}

TEST(PreservedLayout, OfASteppedSliceIsDenseInTheSameOrder) {
  const Tensor x = empty({4, 6, 5}).permute({2, 0, 1}).slice(2, 0, 6, 2);
  for (const Tensor& like : likenesses(x)) EXPECT_EQ(strides(like), (Ints{1, 15, 5}));
  EXPECT_EQ(strides(empty_like(x, {.memory_format = Contiguous})), (Ints{12, 3, 1}));
}

TEST(PreservedLayout, NeedsNoValues) {
  const Tensor x = ones({2, 3}) * 2;
  EXPECT_EQ(likenesses(x).size(), 8);
  EXPECT_FALSE(x.is_evaluated());
}

TEST(PreservedLayout, CarriesChannelsLastThroughOps) {
  const Tensor x = zeros({2, 3, 4, 5}, {.memory_format = ChannelsLast});
  EXPECT_EQ(strides(x), (Ints{60, 1, 15, 3}));
  EXPECT_EQ(x.dim_order(), (Ints{0, 2, 3, 1}));
  EXPECT_TRUE(relu(x * ones({3, 1, 1}) + 1).to(DType::Float16).is_contiguous(ChannelsLast));
  EXPECT_TRUE(x.contiguous(ChannelsLast).is_alias_of(x));
  EXPECT_FALSE(x.contiguous().is_alias_of(x));
  EXPECT_ERROR(x.contiguous(ChannelsLast3d), ShapeError, "needs 5 dimensions");
  EXPECT_ERROR(x.contiguous(Preserve), ValueError, "use clone()");
}

TEST(MakeView, InheritsTheOrderAtTheSameRankOnly) {
  const Tensor x = empty({4, 3}).t();
  EXPECT_EQ(strides(make_view(x, {})), (Ints{1, 3}));
  EXPECT_EQ(strides(make_view(x, {.sizes = {2, 5}})), (Ints{1, 2}));
  EXPECT_EQ(strides(make_view(x, {.sizes = {2, 3, 2}})), (Ints{6, 2, 1}));
}

TEST(MakeView, TakesTheOrderFromDimOrderOrStrides) {
  const Tensor x = empty({2, 3, 4});
  EXPECT_EQ(strides(make_view(x, {.dim_order = {2, 0, 1}})), (Ints{3, 1, 6}));
  EXPECT_EQ(make_view(x, {.strides = {3, 1, 6}}).dim_order(), (Ints{2, 0, 1}));
  EXPECT_EQ(strides(make_view(x, {{2, 1, 4}, {0, 1, 2}, {4, 99, 1}})), (Ints{4, 4, 1}));
  EXPECT_EQ(make_view(x, {.sizes = {0, 2}, .strides = {1, 1}}).numel(), 0);
}

TEST(MakeView, ThrowsOnABrokenRule) {
  const Tensor x = empty({2, 3});
  EXPECT_ERROR(make_view(x, {.sizes = {7}}), ShapeError, "need 7 elements");
  EXPECT_ERROR(make_view(x, {.sizes = {-1}}), ShapeError, "negative");
  EXPECT_ERROR(make_view(x, {.dim_order = {0, 0}}), ShapeError, "each dimension");
  EXPECT_ERROR(make_view(x, {.dim_order = {0}}), ShapeError, "each dimension");
  EXPECT_ERROR(make_view(x, {.strides = {1}}), ShapeError, "differ in length");
  EXPECT_ERROR(make_view(x, {.strides = {4, 1}}), ShapeError, "not the dense [3, 1]");
  EXPECT_ERROR(make_view(x, {.dim_order = {1, 0}, .strides = {3, 1}}), ShapeError, "dense [1, 2]");
  const Tensor stepped = x.slice(1, 0, 3, 2);
  EXPECT_ERROR(make_view(stepped, {.sizes = {4}}), ShapeError, "not dense");
  EXPECT_EQ(strides(make_view(stepped, {})), (Ints{3, 2}));
}

SINTER_BACKEND_SUITE(Views);

TEST_P(Views, MadeByMakeViewStartAtTheSourcesFirstElementAndKeepItAlive) {
  const Tensor view = make_view(counting({3, 6})[1], {.sizes = {2, 2}, .dim_order = {1, 0}});
  EXPECT_EQ(values(view), (Ints{6, 8, 7, 9}));
}

TEST_P(Views, WriteThroughToTheirBase) {
  const Tensor x = counting({2, 3});
  make_view(x, {.sizes = {2}}) = -1;
  x.index({Ellipsis, -1}) = 9;
  EXPECT_EQ(values(x), (Ints{-1, -1, 9, 3, 4, 9}));
}

TEST_P(Views, OfAPendingTensorFuseWithIt) {
  const Tensor x = counting({4, 6}).eval();
  reset_stats();
  const Tensor y = ((x * 2).t().index({Slice(1, None, 2), None, -1}) + 1).eval();
  EXPECT_EQ(launches(), 1);
  EXPECT_EQ(values(y), (Ints{39, 43, 47}));
}

TEST_P(Views, ThatSplitAnExpressionShareOneBase) {
  const std::vector<Tensor> parts = (counting({5}) + 1).split(2);
  ASSERT_EQ(parts.size(), 3);
  EXPECT_TRUE(parts[0].is_alias_of(parts[2]));
  EXPECT_EQ(values(parts[2]), Ints{5});
  EXPECT_EQ(values(counting({2, 3}).unbind(1).at(2)), (Ints{2, 5}));
}

TEST_P(Views, ThatHadToCopyRefuseAssignment) {
  const Tensor x = counting({2, 3});
  EXPECT_EQ(values(x.t().reshape({-1})), (Ints{0, 3, 1, 4, 2, 5}));
  EXPECT_ERROR(x.t().reshape({-1}) = 0, Error, "copy");
}

TEST(ViewErrors, NameTheValuesAndTheWayOut) {
  const Tensor x = empty({2, 3});
  EXPECT_ERROR(x.t().view({6}), ShapeError, "use reshape()");
  EXPECT_ERROR(x.reshape({4, -1}), ShapeError, "sizes [4, -1] cannot hold exactly the 6 elements");
  EXPECT_ERROR(x.view({-1, -1}), ShapeError, "only one can be negative");
  EXPECT_ERROR(x.unsqueeze(3), IndexError,
               "dimension 3 is out of range; expected one from -3 to 2");
  EXPECT_ERROR(x[2], IndexError, "index 2 is out of range for dimension 0 of size 2");
  EXPECT_ERROR(x[0][0][0], IndexError, "item()");
  EXPECT_ERROR(x.slice(0, 0, 2, -1), ValueError, "flip()");
  EXPECT_ERROR(x.permute({0, -2}), ValueError, "dimension 0 twice");
  EXPECT_ERROR(x.expand({2, 6}), ShapeError, "only a size of 1 can grow");
  EXPECT_ERROR(x.narrow(1, 2, 2), ShapeError, "a length of 2 from 2");
  EXPECT_ERROR(x.as_strided({2}, {3}, 3), ShapeError, "outside the storage of 6 elements");
  EXPECT_ERROR(x.index({0, 0, 0}), IndexError, "too many indices");
  EXPECT_ERROR(x.index({Ellipsis, Ellipsis}), IndexError, "at most one");
}

TEST(ViewErrors, ComeInPlaceOfOverflow) {
  const Tensor x = empty({2, 3});
  EXPECT_EQ(sizes(x.slice(1, INT64_MIN, INT64_MAX, INT64_MAX)), (Ints{2, 1}));
  EXPECT_EQ(x.diagonal(INT64_MIN).numel(), 0);
  EXPECT_ERROR(x.slice(0, 0, 2, INT64_MAX), LimitError, "too large");
  EXPECT_ERROR(x.as_strided({3}, {INT64_MAX}), LimitError, "span more than");
  EXPECT_ERROR(x.as_strided({1}, {1}, INT64_MAX), ShapeError, "outside the storage");
  EXPECT_ERROR(x.view({int64_t{1} << 32, int64_t{1} << 32, 6}), LimitError, "too large");
  EXPECT_ERROR(x[0][0].expand(IntList::filled(65, 1)), LimitError, "65 dimensions");
}

}  // namespace
}  // namespace sinter::test
