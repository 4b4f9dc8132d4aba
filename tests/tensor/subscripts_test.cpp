// `x[...]` and `x(...)`, and writes through the temporaries that they return.
#include "support/cost.hpp"

namespace sinter::test {
namespace {

using ::testing::ElementsAre;

SINTER_BACKEND_SUITE(Subscripts);

std::vector<int> ints(const TensorLike& t) { return t.to_vector<int>(); }
Tensor counting(const IntList& sizes) { return arange(12).to(DType::Int32).view(sizes).eval(); }

TEST_P(Subscripts, TakeOneItemOfAnyKindInBrackets) {
  const Tensor x = counting({4, 3});
  EXPECT_THAT(ints(x[Slice(1, -1)]), ElementsAre(3, 4, 5, 6, 7, 8));
  EXPECT_TRUE(x[Slice(1, -1)].is_alias_of(x));
  EXPECT_THAT(ints(x[x > 8]), ElementsAre(9, 10, 11));
  EXPECT_THAT(ints(x[tensor({3, 0})]), ElementsAre(9, 10, 11, 0, 1, 2));
  EXPECT_THAT(x[None].sizes(), ElementsAre(1, 4, 3));
  EXPECT_THAT(x[Ellipsis].sizes(), ElementsAre(4, 3));
  EXPECT_THAT(x[All].sizes(), ElementsAre(4, 3));
  EXPECT_THAT(ints(x[size_t{1}]), ElementsAre(3, 4, 5));
  EXPECT_THAT(ints(x[TensorIndex(-1)]), ElementsAre(9, 10, 11));
}

TEST_P(Subscripts, TakeSeveralItemsInParentheses) {
  const Tensor x = counting({4, 3}), rows = tensor({2, 0});
  EXPECT_EQ(x(2, -1).item<int>(), 8);
  EXPECT_THAT(ints(x(1)), ElementsAre(3, 4, 5));
  EXPECT_THAT(ints(x(All, 1)), ElementsAre(1, 4, 7, 10));
  EXPECT_TRUE(equal(x(Slice(1, -1), None, rows), x.index({Slice(1, -1), None, rows})));
  EXPECT_THAT(ints(x(rows + 1, rows)), ElementsAre(11, 3));
}

TEST_P(Subscripts, WorkOnExpressions) {
  const Tensor x = counting({4, 3});
  const auto doubled = x * 2;
  EXPECT_EQ(doubled(1, 2).item<int>(), 10);
  EXPECT_THAT(ints((x + 1)[x > 9]), ElementsAre(11, 12));
  EXPECT_THAT(ints(doubled[Slice(3, None)]), ElementsAre(18, 20, 22));
  doubled[x > 0] = 0;
  EXPECT_EQ(doubled(1, 2).item<int>(), 10);
}

TEST_P(Subscripts, WriteThroughAMaskOrIndices) {
  const Tensor x = tensor({1, 2, 3, 4});
  x[x > 3] = 0;
  EXPECT_THAT(ints(x), ElementsAre(1, 2, 3, 0));
  x.index({x > 1}) += 100;
  EXPECT_THAT(ints(x), ElementsAre(1, 102, 103, 0));
  x[x > 1] = x[x > 1] - tensor({2, 1});
  EXPECT_THAT(ints(x), ElementsAre(1, 100, 102, 0));
  x[tensor({0, 3})] = x[tensor({3, 0})];
  EXPECT_THAT(ints(x), ElementsAre(0, 100, 102, 1));
  x.index(std::vector<TensorIndex>{tensor({-1})}) -= 5;
  EXPECT_THAT(ints(x), ElementsAre(0, 100, 102, -4));
}

TEST_P(Subscripts, WriteThroughEveryCompoundOperator) {
  const Tensor x = full({11}, 13, DType::Int32), y = tensor({3.0F, 3.0F});
  const auto at = [](int place) { return tensor({place}); };
  x[at(0)] += 2, x[at(1)] -= 2, x[at(2)] *= 2, x[at(3)] %= 5, x[at(4)] &= 6;
  x[at(5)] |= 2, x[at(6)] ^= 1, x[at(7)] <<= 1, x[at(8)] >>= 1, y[at(1)] /= 2;
  EXPECT_THAT(ints(x), ElementsAre(15, 11, 26, 3, 4, 15, 12, 26, 6, 13, 13));
  EXPECT_THAT(y.to_vector<float>(), ElementsAre(3, 1.5));
}

TEST_P(Subscripts, WriteThroughViewsAndMixedItems) {
  const Tensor x = counting({4, 3}), earlier = x + 0;
  x(tensor({0, 3}), All) *= 2;
  x[1][tensor({true, false, true})] = -1;
  x.t()(Slice(1, None), tensor({2})) += tensor({{10}, {20}});
  x(0, 0) = 7;
  EXPECT_THAT(ints(x), ElementsAre(7, 2, 4, -1, 4, -1, 6, 17, 28, 18, 20, 22));
  EXPECT_TRUE(equal(earlier, counting({4, 3})));
}

TEST_P(Subscripts, FillAMaskFromOneElementOfAnyDtype) {
  const Tensor x = tensor({1, 2, 3, 6});
  x[x > 3] = mean(x.to(DType::Float64));
  x[x < 2] = tensor({int64_t{7}});
  x[x == 2] = x[0];
  EXPECT_THAT(ints(x), ElementsAre(7, 7, 3, 3));
  EXPECT_ERROR(x[x > 3] = tensor({1e10}), ValueError, "does not fit in Int32");
  EXPECT_ERROR(x[x > 3] = tensor({1.0, 2.0}), TypeError, "the values are Float64");
}

TEST_P(Subscripts, UpdateARepeatedIndexOnce) {
  const Tensor x = tensor({1, 2, 3});
  x[tensor({0, 0, 1})] *= 10;
  EXPECT_THAT(ints(x), ElementsAre(10, 20, 3));
}

TEST_P(Subscripts, CopyNoTableToWriteSomeRows) {
  const Tensor table = zeros({1000, 4}).eval(), rows = tensor({int64_t{5}}), row = ones({4}).eval();
  EXPECT_EQ(cost_of([&] { table[rows] = row; }), (Cost{1, 0}));
  EXPECT_EQ(sum(table).item<int>(), 4);
}

TEST_P(Subscripts, LeaveTheTensorAsItWasIfTheWriteFails) {
  const Tensor x = tensor({1, 2, 3});
  EXPECT_ERROR(x[tensor({0, 3})] = 5, IndexError, "index 3 is out of range");
  EXPECT_ERROR(x[tensor({0, 3})] += 5, IndexError, "index 3 is out of range");
  EXPECT_ERROR(x[x > 1] /= 2, TypeError, "cannot be written");
  EXPECT_ERROR(x[x > 1] %= 0, ValueError, "division by zero");
  EXPECT_ERROR(x[x > 1] = x, ShapeError, "do not broadcast");
  EXPECT_THAT(ints(x), ElementsAre(1, 2, 3));
}

TEST_P(Subscripts, GiveACopyToAName) {
  const Tensor x = tensor({1, 2, 3});
  auto named = x[x > 1];
  named += 1;
  EXPECT_THAT(ints(named), ElementsAre(3, 4));
  EXPECT_THAT(ints(x), ElementsAre(1, 2, 3));
}

TEST_P(Subscripts, KeepNothingAliveThroughANamedCopy) {
  float memory[] = {1, 2, 3};
  bool is_released = false;
  const auto release = [&](void*) { is_released = true; };
  const auto named = from_blob(memory, {3}, {1}, DType::Float32, release)[tensor({2})];
  EXPECT_TRUE(is_released);
  EXPECT_EQ(named.item<int>(), 3);
}

TEST_P(Subscripts, RefuseAWriteThatWouldBeLost) {
  const Tensor x = counting({4, 3});
  const auto picked = [&] { return x[x > 1]; };
  EXPECT_ERROR(picked() = 0, ValueError, "operator=: this temporary of sizes [10] is a copy");
  EXPECT_ERROR(picked() += 1, ValueError, "the write would be lost");
  EXPECT_ERROR(x.t().flatten() *= 2, ValueError, "operator*=: this temporary of sizes [12]");
  x.flatten() *= 2;
  EXPECT_EQ(x(3, 2).item<int>(), 22);
}

}  // namespace
}  // namespace sinter::test
