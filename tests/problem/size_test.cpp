#include "problem/size.hpp"

#include <gtest/gtest.h>

#include <functional>

namespace sinter::problem {
namespace {

// `function` of one input, as it runs at `sample`.
class Traced {
 public:
  Traced(int64_t sample, const std::function<Size(Size)>& function) {
    Tracer tracer;
    function(tracer.input(0, sample)).put_in(result_);
    formulas_ = std::move(tracer).finish();
  }

  std::optional<int64_t> operator()(int64_t input) {
    return formulas_.work_out({&input, 1}) ? std::optional(result_) : std::nullopt;
  }

 private:
  int64_t result_ = 0;
  Formulas formulas_;
};

TEST(Size, ArithmeticServesEveryInput) {
  Traced traced(100, [](Size n) { return min(round_up(n, 16) * 3 - n % 7, 5000); });
  EXPECT_EQ(traced(100), 334);
  EXPECT_EQ(traced(1), 47);
  EXPECT_EQ(traced(1'000'000), 5000);
}

TEST(Size, AComparisonLeavesAGuard) {
  Traced traced(100, [](Size n) { return n > 64 && n * 2 <= 300 ? n : 0; });
  EXPECT_EQ(traced(64), std::nullopt);
  EXPECT_EQ(traced(65), 65);
  EXPECT_EQ(traced(150), 150);
  EXPECT_EQ(traced(151), std::nullopt);
}

TEST(Size, NoInputDividesByZero) {
  Traced traced(10, [](Size n) { return 100 / (n - 5); });
  EXPECT_EQ(traced(7), 50);
  EXPECT_EQ(traced(5), std::nullopt);
}

TEST(Size, AnyInputThatPassesTheGuardsGetsItsOwnResult) {
  const auto function = [](Size n) {
    const Size rows = floor_div(n - 20, 6), rest = abs(rows - n / 9);
    return n % 4 == 0 ? rows * rest : max(rest, 3) + (rest / 2).exactly();
  };
  for (int64_t sample = -40; sample < 80; ++sample) {
    Traced traced(sample, function);
    for (int64_t input = -40; input < 80; ++input) {
      const int64_t expected = function(input).sample();
      ASSERT_EQ(traced(input).value_or(expected), expected) << sample << " " << input;
    }
    EXPECT_TRUE(traced(sample).has_value());
  }
}

}  // namespace
}  // namespace sinter::problem
