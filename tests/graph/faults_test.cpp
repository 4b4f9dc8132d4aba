// A fault in the data stays with the result that met it, and with all that is built on that.
#include "graph/helpers.hpp"

namespace sinter::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

SINTER_BACKEND_SUITE(Faults);

TEST_P(Faults, StayWithTheResultThatMetThem) {
  const Tensor a = tensor({6, 6}), b = tensor({3, 0});
  const Tensor bad = floor_divide(a, b), good = floor_divide(b, a), built_on_it = bad + 1;
  b.fill_(1);
  EXPECT_ERROR(eval(good, bad), ValueError, "floor_divide: integer division by zero");
  EXPECT_THAT(floats(good), ElementsAre(0, 0));
  EXPECT_ERROR(built_on_it.eval(), ValueError, "division by zero");
  EXPECT_ERROR(bad.data<int32_t>(), ValueError, "division by zero");
}

TEST_P(Faults, AreMetAlsoInElementsThatAViewLeavesOut) {
  const Tensor first = floor_divide(tensor({6, 6}), tensor({3, 0}))[0] + 1;
  EXPECT_ERROR(first.eval(), ValueError, "division by zero");
  EXPECT_ERROR(index_select(ones({1}), 0, tensor({0, 4})).eval(), IndexError,
               "index 4 is out of range for dimension 0 of size 1");
}

TEST_P(Faults, PassThroughOpsThatNeedNoElement) {
  const Tensor table = ones({2, 2}), nothing = zeros({0}, DType::Int64), row = ones({1, 2});
  const auto bad = [&] { return table[tensor({0, 9})]; };
  const auto none = [&] { return bad().slice(0, 0, 0); };
  const Tensor results[] = {sum(none()),
                            none() + 1,
                            bad()[0] * zeros({0, 2}),
                            amax(none(), 1),
                            var(none(), 0),
                            softmax(none(), 1),
                            cumsum(none(), 0),
                            cat({none(), row}),
                            cat({none().flatten()}),
                            pad(none(), {0, 0, 1, 1}),
                            bad()[nothing],
                            gather(bad(), 0, nothing.view({0, 1})),
                            repeat(bad(), {0, 1}),
                            matmul(none().t(), zeros({0, 3})),
                            dot(none().flatten(), zeros({0})),
                            topk(bad(), 0).indices};
  for (const Tensor& result : results)
    EXPECT_ERROR(result.eval(), IndexError, "index 9") << "result " << &result - results;
  EXPECT_ERROR((tensor({1}) % tensor({0}) * nothing).eval(), ValueError, "division by zero");
  EXPECT_ERROR(zeros({0, 2}).copy_(none()), IndexError, "index 9");
  EXPECT_ERROR(table[nothing] = none(), IndexError, "index 9");
  EXPECT_EQ(sum(table[tensor({0, 1})].slice(0, 0, 0)).item<int>(), 0);
}

TEST_P(Faults, LeaveADestinationAsItWas) {
  const Tensor x = full({1000}, 7, DType::Int32).eval(), divisor = ones_like(x).eval(),
               other = tensor({1});
  x %= divisor + 9;
  divisor[999] = -9;
  EXPECT_ERROR(x %= divisor + 9, ValueError, "division by zero");
  EXPECT_ERROR(assign({{other, other + 1}, {x, x % (divisor + 9)}}), ValueError,
               "division by zero");
  EXPECT_THAT(floats(x), Each(7));
  EXPECT_EQ(other.item<int>(), 1);
}

TEST_P(Faults, RunningOutOfMemoryLeavesEveryTensorUsable) {
  const Tensor small = tensor({1.0F, 2.0F}), huge = small.view({2, 1}) + arange(int64_t{1} << 56);
  EXPECT_ERROR(huge.eval(), LimitError, "out of memory");
  EXPECT_ERROR(empty({int64_t{1} << 56}), LimitError,
               "empty: Float32 [72057594037927936]: out of memory");
  EXPECT_EQ(huge[1][5].item<int>(), 7);
  EXPECT_THAT(explain(small + 1), HasSubstr("kernel 1 of 1"));
}

TEST_P(Faults, StayWithTheirOwnResultHoweverManyChecksThereAre) {
  const Tensor cube = sample({3, 3, 3}), good = tensor({0, 2}), bad = tensor({0, 7});
  const std::vector<float> wanted = floats(cube(good, good, good) * 2);
  for (const int culprit : {0, 11, 15}) {
    std::vector<Tensor> results;
    for (int i = 0; i < 16; ++i)
      results.emplace_back(cube(good, good, good) + cube(good, i == culprit ? bad : good, good));
    EXPECT_ERROR(eval(results), IndexError, "index 7 is out of range for dimension 1 of size 3");
    results.erase(results.begin() + culprit);
    for (const Tensor& result : results) EXPECT_EQ(floats(result), wanted);
  }
}

TEST_P(Faults, NameTheirOwnCheckInAWriteThatHasMoreThanOneKernelCan) {
  const Tensor x = ones(IntList::filled(8, 2)).eval(), good = tensor({0, 1}),
               out = zeros({2}).eval();
  const auto write = [&](const Tensor& last) {
    Tensor total = x(good, good, good, good, good, good, good, good);
    for (int i = 0; i < 9; ++i)
      total = total + x(good, good, good, good, good, i == 8 ? last : good, good, good);
    out.copy_(std::move(total));
  };
  EXPECT_ERROR(write(tensor({0, 9})), IndexError, "index 9 is out of range for dimension 5");
  EXPECT_THAT(floats(out), Each(0));
  write(good);
  EXPECT_THAT(floats(out), Each(10));
}

TEST_P(Faults, NameTheDimensionAsTheCallerCountsIt) {
  const Tensor x = sample({2, 3, 4}), bad = tensor({7});
  const char* const third = "index 7 is out of range for dimension 2 of size 4";
  EXPECT_ERROR(x(0, 1, bad).eval(), IndexError, third);
  EXPECT_ERROR(x(None, All, None, 1, bad).eval(), IndexError, third);
  EXPECT_ERROR(x(0, Ellipsis, bad).eval(), IndexError, third);
  EXPECT_ERROR(x(ones({2, 3}, DType::Bool), bad).eval(), IndexError, third);
  EXPECT_ERROR(x(0, None, 0, 7), IndexError, third);
  EXPECT_ERROR(x(0, 1, bad) = 0, IndexError, "index 7 is out of range for dimension 2");
  EXPECT_ERROR(index_select(x, -1, bad).eval(), IndexError, third);
}

}  // namespace
}  // namespace sinter::test
