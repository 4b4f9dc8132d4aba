// Where the planner puts the boundaries of kernels, and that they change no value.
#include <functional>

#include "graph/helpers.hpp"

namespace sinter::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

SINTER_BACKEND_SUITE(Boundaries);

// A formula passes each intermediate result through this, to be run fused or op by op.
using Stage = std::function<Tensor(const Tensor&)>;

Cost fused_cost(const std::function<Tensor(const Stage&)>& formula) {
  const Tensor want = formula([](const Tensor& t) { return t.eval(); }).eval();
  const Tensor got = formula([](const Tensor& t) { return t; });
  const Cost cost = cost_to_evaluate(got);
  EXPECT_TRUE(equal(got, want));
  return cost;
}

TEST_P(Boundaries, CrossesStatementsViewsAndDtypes) {
  const Tensor x = sample({20, 30, 3}, DType::UInt8), mean = sample({3}),
               sigma = (sample({3}) + 1).eval();
  EXPECT_EQ(fused_cost([&](const Stage& s) {
              return s(s(s(x / 255) - mean) / sigma).permute({2, 0, 1}).contiguous();
            }),
            (Cost{1, 1}));
}

TEST_P(Boundaries, FollowsAReshapeThatMergesDimensions) {
  const Tensor x = sample({6, 40}), bias = sample({40}), other = sample({240});
  EXPECT_EQ(fused_cost([&](const Stage& s) { return s(x + bias).view({-1}) * other; }),
            (Cost{1, 1}));
  EXPECT_EQ(fused_cost([&](const Stage& s) { return sum(s(x * x).view({-1})); }), (Cost{1, 1}));
  EXPECT_EQ(fused_cost([&](const Stage& s) { return s(x + bias).view({-1}).slice(0, 3, 100) * 2; }),
            (Cost{2, 2}));
}

TEST_P(Boundaries, ReadsTransposedOperandsInTiles) {
  const Tensor a = sample({300, 70}), b = sample({70, 300}, DType::Float64),
               c = sample({70, 300}, DType::UInt8);
  EXPECT_THAT(explain(a + b.t()), HasSubstr("transposed tiles"));
  const Tensor total = a + b.t() * c.t();
  for (const auto& [i, j] : {std::pair(0, 1), {33, 69}, {299, 40}})
    EXPECT_EQ(total[i][j].item<int>(),
              a[i][j].item<int>() + b[j][i].item<int>() * c[j][i].item<int>());
}

TEST_P(Boundaries, StoresACostlyOperandOfABroadcastButNotACheapOne) {
  const Tensor x = sample({50, 40}), v = sample({40});
  EXPECT_EQ(fused_cost([&](const Stage& s) { return x * s(v + 1); }), (Cost{1, 1}));
  EXPECT_EQ(fused_cost([&](const Stage& s) { return x * s(exp(v)); }), (Cost{2, 2}));
  EXPECT_EQ(fused_cost([&](const Stage& s) { return x.t() * s(exp(v)).unsqueeze(1); }),
            (Cost{2, 2}));
  EXPECT_EQ(fused_cost([&](const Stage& s) { return x * s(exp(x.slice(1, 0, 1))); }), (Cost{1, 1}));
  EXPECT_THAT(explain(x * exp(v)), HasSubstr("a broadcast would compute it again"));
}

TEST_P(Boundaries, StoresTheStepsOfARepeatedStencil) {
  const Tensor start = sample({60, 60});
  const auto smooth = [&](const Stage& s) {
    Tensor u = start;
    for (int step = 0; step < 10; ++step) {
      const int64_t n = u.size(0) - 2;
      const auto at = [&](int i, int j) { return u.narrow(0, i, n).narrow(1, j, n); };
      u = s(0.25 * (at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2)));
    }
    return u;
  };
  EXPECT_GE(fused_cost(smooth).kernels, 9);
}

TEST_P(Boundaries, DoesNotStoreAHeldNodeUntilItIsComputedAgain) {
  const Tensor x = sample({100}), held = exp(x);
  EXPECT_EQ(cost_to_evaluate(held + 1), (Cost{1, 1}));
  EXPECT_FALSE(held.is_evaluated());
  EXPECT_EQ(cost_to_evaluate(held + 2), (Cost{1, 2}));
  EXPECT_TRUE(held.is_evaluated());
}

TEST_P(Boundaries, NeverKeepsWhatIsFarLargerThanItsInputs) {
  const Tensor p = sample({300}), gaps = abs(p.unsqueeze(1) - p);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(cost_to_evaluate(sum(gaps, 1)), (Cost{1, 1}));
  EXPECT_EQ(cost_to_evaluate(sum(gaps)), (Cost{1, 1}));
}

TEST_P(Boundaries, ResultsEvaluatedTogetherShareAKernel) {
  const Tensor x = sample({30, 100}), gate = sigmoid(x), gated = gate * x;
  EXPECT_EQ(cost_of([&] { eval(gate, gated); }), (Cost{1, 2}));
  const Tensor total = sum(x), largest = amax(x);
  EXPECT_EQ(cost_of([&] { eval(total, largest); }), (Cost{1, 2}));
}

TEST_P(Boundaries, ReusesTheBufferOfAnInputThatNothingElseHolds) {
  Tensor x = sample({1000});
  const Tensor want = (x * 2 + 1).eval();
  const float* memory = x.data<float>();
  x = x * 2 + 1;
  EXPECT_EQ(cost_to_evaluate(x), (Cost{1, 0}));
  EXPECT_EQ(x.data<float>(), memory);
  EXPECT_TRUE(equal(x, want));
  x = x.flip({0});
  EXPECT_EQ(cost_to_evaluate(x), (Cost{1, 1}));
}

TEST_P(Boundaries, KeepsAReductionsBitsWhateverFeedsIt) {
  Generator g(1);
  const Tensor x = rand({40, 3000}, g).eval(), w = rand({3000}, g).eval(),
               points = rand({500, 3}, g).eval(), wide = rand({60, 40}, g).eval();
  for (const IntList& dims : {IntList{0}, IntList{1}, IntList{}})
    EXPECT_EQ(fused_cost([&](const Stage& s) { return sum(s(x * w), dims); }), (Cost{1, 1}));
  for (const Tensor& p : {points, wide})
    EXPECT_EQ(fused_cost([&](const Stage& s) {
                return sum(s(sqrt(s(sum(s(square(p.unsqueeze(1) - p)), -1)))), 1);
              }),
              (Cost{1, 1}));
}

TEST_P(Boundaries, RunsARowsReductionsAndTheirReadersAsOneKernel) {
  const auto softmax_along = [](const Tensor& x, int dim) {
    return [=](const Stage& s) -> Tensor {
      const Tensor e = s(exp(x - s(amax(x, dim, true))));
      return e / s(sum(e, dim, true));
    };
  };
  EXPECT_EQ(fused_cost(softmax_along(sample({20, 300}), 1)), (Cost{1, 1}));
  EXPECT_EQ(fused_cost(softmax_along(sample({20, 300}), 0)), (Cost{1, 1}));
  EXPECT_EQ(fused_cost(softmax_along(sample({300, 3}), 1)), (Cost{1, 1}));
  EXPECT_EQ(fused_cost(softmax_along(sample({1'500'000}), 0)), (Cost{1, 1}));
}

TEST_P(Boundaries, SumsNegativeZerosToPositiveZeroInEveryOrder) {
  for (const int terms : {1, 3, 40, 3000}) {
    const Tensor zeros = full({terms, terms == 3000 ? 2 : 20}, -0.0).eval();
    for (const Tensor& x : {zeros, zeros.t().contiguous().t().clone()})
      EXPECT_FALSE(any(signbit(cat({sum(x, 0), cumsum(x, 0)[0]}))).item<bool>()) << terms;
  }
}

TEST_P(Boundaries, LetsThreadsShareTheRowsUnderAMean) {
  const Tensor x = sample({300, 1000});
  const auto loss = [&](const Stage& s) { return mean(s(logsumexp(x, 1) - x.select(1, 0))); };
  EXPECT_EQ(fused_cost(loss), (Cost{1, 1}));
  EXPECT_THAT(explain(loss(std::identity{})), HasSubstr("}\n  loops   300 in vectors, reducing"));
}

TEST_P(Boundaries, StoresAReductionThatNoLoopOrderServes) {
  const Tensor x = sample({40, 50});
  const auto both = [&](const Stage& s) -> Tensor {
    return x - s(sum(x, 0, true)) - s(sum(x, 1, true));
  };
  EXPECT_EQ(fused_cost(both), (Cost{2, 2}));
  EXPECT_THAT(explain(both(std::identity{})),
              HasSubstr("it is a reduction that the loops of its reader would repeat"));
}

TEST_P(Boundaries, GivesEachPartOfAConcatenationItsOwnLoop) {
  const Tensor a = sample({10, 50}), b = sample({10, 70});
  EXPECT_EQ(fused_cost([&](const Stage& s) { return s(cat({s(exp(a)), s(b * 2)}, 1)) + 1; }),
            (Cost{1, 1}));
  EXPECT_EQ(fused_cost([&](const Stage& s) { return sum(s(cat({s(exp(a)), s(b * 2)}, 1)), 1); }),
            (Cost{1, 1}));
  EXPECT_THAT(explain(cat({a, b}, 1)),
              HasSubstr("loops   10 { 50 in vectors }\n  loops   10 { 70 in vectors }"));
}

TEST_P(Boundaries, WritesARunningTotalStraightToItsDestination) {
  const Tensor x = sample({20, 50});
  for (const int dim : {0, 1}) {
    const Tensor want = cumsum(x * 2, dim).eval(), out = x.clone().eval();
    EXPECT_EQ(cost_of([&] { out.copy_(cumsum(out * 2, dim)); }), (Cost{1, 0}));
    EXPECT_TRUE(equal(out, want));
  }
}

TEST_P(Boundaries, SizesAndNumbersNeverCauseACompile) {
  for (int n = 1; n <= 300; ++n) {
    const Tensor x = empty({n * n});
    x.write<float>([&](float* first) { std::fill_n(first, n * n, 2.0F); });
    ASSERT_EQ((x * n - 1.0 / n + x).eval()[-1].item<float>(),
              2.0F * static_cast<float>(n) - static_cast<float>(1.0 / n) + 2);
  }
  EXPECT_LE(stats().kernels_compiled, 2);
}

TEST(Explain, ComputesNothing) {
  const Tensor x = sample({8, 100}), y = softmax(x, 1);
  EXPECT_EQ(cost_of([&] { EXPECT_THAT(explain(y), HasSubstr("moves   6400 bytes")); }),
            (Cost{0, 0}));
  EXPECT_THAT(explain(x), HasSubstr("evaluated already"));
}

TEST(Explain, DrawsEachKernelAsACluster) {
  const std::string drawing = to_dot(sample({50, 40}) * exp(sample({40})));
  EXPECT_THAT(drawing, HasSubstr("subgraph cluster_2"));
  EXPECT_THAT(drawing, Not(HasSubstr("subgraph cluster_3")));
  EXPECT_THAT(drawing, HasSubstr("t0 -> t1;"));
}

}  // namespace
}  // namespace sinter::test
