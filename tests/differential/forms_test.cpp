// The planner's faster forms give the bits of the basic one.
#include <functional>

#include "differential/elements.hpp"
#include "plan/plan_cache.hpp"
#include "support/backends.hpp"

namespace sinter::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Formula = std::function<Tensor()>;

constexpr const char* kStaged = "in transposed tiles";

Tensor sample(const IntList& sizes, DType dtype = DType::Float32) {
  return (randn(sizes) * 3).to(dtype).eval();
}

testing::AssertionResult agrees(const Formula& formula) {
  const Tensor best = formula().eval();
  const Backend tested = backend();
  set_backend(Backend::Interpreter);
  plan::only_basic_forms = true;
  const Tensor basic = formula().eval();
  plan::only_basic_forms = false;
  set_backend(tested);
  if (elements_of(best) == elements_of(basic)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << explain(formula());
}

Tensor distances(const Tensor& x, const Tensor& y) {
  return sum(square(x.unsqueeze(-2) - y.unsqueeze(-3)), -1);
}

SINTER_BACKEND_SUITE(Forms);

TEST_P(Forms, ShortRowsAreSummedInTheOrderOfLanes) {
  for (int64_t length = 9; length <= 70; ++length) {
    const Tensor x = sample({77, length}), y = sample({35, length});
    ASSERT_TRUE(agrees([&] { return sum(x, 1); }));
    ASSERT_TRUE(agrees([&] { return prod(x, 1); }));
    ASSERT_TRUE(agrees([&] { return distances(x, y); }));
    EXPECT_EQ(explain(distances(x, y)).find(kStaged) != std::string::npos, length <= 64) << length;
  }
}

TEST_P(Forms, RowProgramsAgreeOverTilesThreadsAndDTypes) {
  for (const DType dtype : {DType::Float32, DType::Float64, DType::BFloat16})
    for (const int64_t rows : {32, 1000, 40'001}) {
      const Tensor x = sample({rows, 13}, dtype), weights = sample({13}, dtype);
      EXPECT_THAT(explain(softmax(x, 1)), HasSubstr(kStaged));
      ASSERT_TRUE(agrees([&] { return softmax(x, 1) * weights; }));
      ASSERT_TRUE(agrees([&] { return argmax(x, 1); }));
      ASSERT_TRUE(agrees([&] { return cumsum(x, 1); }));
    }
}

TEST_P(Forms, RowsMayHaveGapsAndBatches) {
  const Tensor x = sample({3, 120, 40}).narrow(1, 5, 100).narrow(2, 1, 20);
  const Tensor labels = randint(20, {3, 100, 1}).eval();
  ASSERT_TRUE(agrees([&] { return softmax(x, 2); }));
  ASSERT_TRUE(agrees([&] { return distances(x, x); }));
  ASSERT_TRUE(agrees([&] { return mean(gather(log_softmax(x, 2), 2, labels)); }));
  ASSERT_TRUE(agrees([&] { return sum(pad(x, {1, 2}), 2); }));
  ASSERT_TRUE(agrees([&] { return sum(flip(x, {1, 2}), 2); }));
  ASSERT_TRUE(agrees([&] { return sum(x[0].flatten().unfold(0, 12, 2), 1); }));
}

TEST_P(Forms, AllPairsAgreeWhicheverSideIsLong) {
  for (const int64_t width : {3, 12})
    for (const auto& [many, few] : {std::pair{3000, 17}, {60, 700}, {50, 12'000}}) {
      const Tensor x = sample({many, width}), y = sample({few, width});
      ASSERT_TRUE(agrees([&] { return sqrt(distances(x, y)); }));
      ASSERT_TRUE(agrees([&] { return sum(sqrt(distances(x, y)), 1); }));
      ASSERT_TRUE(agrees([&] { return argmin(distances(x, y), 1); }));
    }
}

TEST_P(Forms, InterleavedChannelsAgreeWithAndWithoutGaps) {
  for (const int64_t channels : {5, 8}) {
    const Tensor x = sample({1001, 8}), bias = sample({channels});
    ASSERT_TRUE(agrees([&] { return Tensor(relu(x.narrow(1, 0, channels) + bias)); }));
  }
}

TEST_P(Forms, PlanesOfCoordinatesAreUnrolledToSpareKernels) {
  const Tensor x = sample({3, 300});
  const Formula forces = [&] {
    const Tensor d = x.unsqueeze(1) - x.unsqueeze(2);
    return sum(d * pow(sum(d * d, 0) + 1, -1.5), 2);
  };
  EXPECT_THAT(explain(forces()), HasSubstr("kernel 1 of 1"));
  ASSERT_TRUE(agrees(forces));
}

TEST_P(Forms, AWriteToShortRowsTouchesOnlyThem) {
  const Tensor original = sample({500, 16});
  ASSERT_TRUE(agrees([&] {
    const Tensor x = original.clone().eval(), rows = x.narrow(1, 2, 11);
    rows.copy_(softmax(rows, 1));
    return x;
  }));
}

TEST_P(Forms, AFaultLeavesShortRowsUnwritten) {
  const Tensor x = randint(100, {500, 11}).eval(), out = zeros({500, 11}, DType::Int64).eval();
  x[499].zero_();
  EXPECT_ERROR(out.copy_(floor_divide(x, sum(x, 1, true))), ValueError, "division by zero");
  EXPECT_EQ(count_nonzero(out).item<int64_t>(), 0);
}

TEST_P(Forms, StatisticsOfInterleavedChannelsRunAlongThem) {
  const Tensor x = sample({40, 56, 56, 16}), d = x - mean(x, {0, 1, 2}, true);
  EXPECT_THAT(explain(d * rsqrt(mean(d * d, {0, 1, 2}, true))),
              Not(::testing::ContainsRegex("(40|56|3136) in vectors")));
}

TEST_P(Forms, AReductionMayLeaveWithTheChunksOfAnother) {
  const Tensor b = noise({16, 3, 18}, {1, 16, 48}, DType::Float32, 918);
  ASSERT_TRUE(agrees([&] {
    manual_seed(2);
    const auto ratios = randint(66, {2, 3, 18}).unsqueeze(1) / b;
    return var(ratios + sum(ratios, -1, true), {0, 1, 2, 3}, 1, true);
  }));
}

TEST_P(Forms, LongRowsStayInPlace) {
  EXPECT_THAT(explain(softmax(sample({100, 1000}), 1)), Not(HasSubstr(kStaged)));
}

}  // namespace
}  // namespace sinter::test
