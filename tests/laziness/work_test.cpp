// Nothing multiplies the cost of what feeds it.
#include "laziness/measure.hpp"

namespace sinter::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

using Work = Counted;
using Explain = Counted;

constexpr double kSlightlyMore = 1.2;

TEST_F(Work, StackedFiltersComputeEachLayerOnce) {
  const Tensor image = data({64, 64});
  for (const int64_t width : {3, 5, 9}) {
    const Tensor weights = data({width, width});
    const auto program = [&](const Step& step) {
      Tensor y = image;
      for (int layer = 0; layer < 3; ++layer)
        y = step(relu(sum(y.unfold(0, width, 1).unfold(1, width, 1) * weights, {2, 3})));
      y.eval();
    };
    EXPECT_LE(work_against_stepwise(program), kSlightlyMore) << width;
  }
}

TEST_F(Work, ASeparableBlurStoresItsFirstPassAndNoProduct) {
  const Tensor x = data({200, 300}), taps = data({7});
  const auto program = [&](const Step& step) {
    sum(step(sum(x.unfold(1, 7, 1) * taps, -1)).unfold(0, 7, 1) * taps, -1).eval();
  };
  EXPECT_LE(work_against_stepwise(program), kSlightlyMore);
  EXPECT_LE(peak_bytes_of([&] { program(std::identity()); }), 3 * 4 * x.numel());
}

TEST_F(Work, ALookupDoesNotRepeatItsTable) {
  const Tensor table = data({10, 5000}), labels = randint(10, {5000}).eval();
  const auto of_sums = [&](const Step& step) {
    index_select(step(sum(table, 1)), 0, labels).eval();
  };
  const auto of_a_curve = [&](const Step& step) {
    take(step(erf(exp(table[0][0] * arange(10)))), labels).eval();
  };
  EXPECT_LE(work_against_stepwise(of_sums), kSlightlyMore);
  EXPECT_LE(work_against_stepwise(of_a_curve), kSlightlyMore);
}

TEST_F(Work, AHeldResultIsComputedTwiceAtMost) {
  const Tensor column = data({300, 1}), row = data({300});
  const std::function<Tensor()> results[] = {[] { return amax(randn({100'000})); },
                                             [] { return randn({100'000}); },
                                             [&] { return Tensor(sin(column * row)); }};
  for (const auto& make : results) {
    const auto program = [&](const Step& step) {
      const Tensor held = step(make());
      for (int i = 0; i < 50; ++i) sum(held + i).eval();
    };
    EXPECT_LE(work_against_stepwise(program), 2.1);
  }
}

TEST_F(Work, AVeryCostlyOneIsComputedOnce) {
  const Tensor start = data({20'000});
  const auto program = [&](const Step& step) {
    Tensor x = start;
    for (int i = 1; i <= 48; ++i) {
      x = step(sin(x) + 0.1);
      if (i % 12 == 0) mean(x).eval();
    }
  };
  EXPECT_LE(work_against_stepwise(program), kSlightlyMore);
}

TEST_F(Work, AnAutoExpressionIsReadPieceByPiece) {
  const Tensor x = data({200, 200});
  const double once = work_of([&] { exp(x).eval(); });
  const auto y = exp(x);
  EXPECT_LE(work_of([&] {
              for (int i = 0; i < 200; ++i) ASSERT_EQ(y[i].to_vector<float>().size(), 200);
            }),
            3.1 * once);
}

TEST_F(Work, APieceOfAnAutoExpressionIsCopiedAlone) {
  const Tensor x = data({200, 200}), expected = exp(x).eval();
  const double once = work_of([&] { exp(x).eval(); });
  const auto y = exp(x);
  EXPECT_LE(work_of([&] {
              for (int i = 0; i < 200; ++i) {
                const Tensor row = y[i];
                ASSERT_EQ(row.data<float>()[7], expected.data<float>()[200 * i + 7]);
              }
            }),
            3.1 * once);
}

TEST_F(Work, SuchAPieceStillLeadsToTheWholeOfItsTensor) {
  const auto y = arange(10'000).view({100, 100}) * 2;
  for (int i = 0; i < 8; ++i) {
    const Tensor row = y[i];
    if (i % 2 == 1) row += 1;
    const Tensor whole = row.as_strided({10'000}, {1}, 0);
    EXPECT_EQ(row.storage_offset(), 100 * i);
    EXPECT_EQ(sum(whole).item<int64_t>(), 9999 * 10'000 + i % 2 * 100);
  }
}

TEST_F(Work, APieceOfAnExpressionWithAFaultThrows) {
  const auto y = floor_divide(7, arange(10'000)).view({100, 100}) + 1;
  for (int i = 1; i < 8; ++i) EXPECT_ERROR(y[i].data<int64_t>(), ValueError, "division by zero");
}

TEST_F(Work, AnAutoExpressionIsAnOperandAgainAndAgain) {
  const Tensor x = data({200, 200}), out = data({200, 200});
  const auto use = [&](const auto& y) {
    return work_of([&] {
      for (int i = 0; i < 50; ++i) {
        sum(y * i).eval();
        out.copy_(y);
      }
    });
  };
  EXPECT_LE(use(erf(sin(x))), 1.5 * use(erf(sin(x)).eval()));
}

TEST_F(Work, TensorsFromOneReusedExpressionAreSeparate) {
  const Tensor x = zeros({2000}).eval();
  const auto y = exp(x);
  for (int i = 0; i < 8; ++i) {
    const Tensor whole = y, piece = y.narrow(0, 0, 10).eval();
    whole += 1;
    piece.mutable_data<float>()[0] = 7;
    x += 1;
    EXPECT_EQ(sum(whole).item<float>(), 4000);
    EXPECT_EQ(sum(piece).item<float>(), 16);
    EXPECT_EQ(sum(y).item<float>(), 2000);
  }
}

TEST_F(Work, AReusedExpressionStillReadsExposedMemoryAnew) {
  std::vector<float> samples(2000);
  const auto y = exp(from_blob(samples.data(), {2000})) > 2;
  for (int i = 0; i < 8; ++i) {
    samples[i] = 1;
    EXPECT_EQ(sum(y).item<int>(), i + 1);
  }
}

TEST_F(Explain, SaysHowOftenANodeIsComputed) {
  const Tensor x = data({1000}), twice = x * 2, costly = erf(x);
  const auto neighbours = [](const Tensor& t) { return t.narrow(0, 0, 999) + t.narrow(0, 1, 999); };
  EXPECT_THAT(explain(neighbours(twice)), HasSubstr("number), computed 2 times"));
  EXPECT_THAT(explain(neighbours(costly)), HasSubstr("erf(in1), computed once"));
  EXPECT_THAT(explain(costly.narrow(0, 0, 100) + 1), HasSubstr("computed for 10% of its elements"));
  EXPECT_THAT(explain(softmax(data({50, 100}), 1)), Not(HasSubstr(" times")));
}

TEST_F(Explain, CountsOverlappingReadsOnce) {
  const Tensor x = data({1000});
  for (const int64_t width : {3, 101})
    EXPECT_THAT(explain(sum(x.unfold(0, width, 1), -1)),
                HasSubstr("moves   " + std::to_string(4 * (1000 + 1001 - width)) + " bytes"));
  EXPECT_THAT(explain(x.narrow(0, 0, 999) + x.narrow(0, 1, 999)), HasSubstr("moves   7996 bytes"));
  EXPECT_THAT(explain(x.narrow(0, 0, 100) + x.narrow(0, 900, 100)),
              HasSubstr("moves   1200 bytes"));
}

}  // namespace
}  // namespace sinter::test
