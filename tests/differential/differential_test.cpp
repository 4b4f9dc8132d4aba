#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "differential/tester.hpp"

namespace sinter::test {
namespace {

void expect_agreement(Way way, uint64_t first_seed, uint64_t count) {
  Case tested;
  for (uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
    generate(seed, tested);
    const std::string found = report(tested, way);
    ASSERT_TRUE(found.empty()) << "seed " << seed << ":\n" << found;
  }
}

TEST(RandomPrograms, GiveTheSameBitsFusedOnTheInterpreter) {
  expect_agreement(Way::Interpreter, 0, 2800);
}

TEST(RandomPrograms, GiveTheSameBitsOnTheJit) {
  if (!jit_available()) GTEST_SKIP() << "there is no JIT";
  expect_agreement(Way::Jit, 0, 40);
}

TEST(RandomPrograms, GiveTheSameBitsWithPlansMadeForOtherSizes) {
  Case tested;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    generate(seed, tested);
    const std::string found = report_at_other_sizes(tested, Way::Interpreter, seed);
    ASSERT_TRUE(found.empty()) << "seed " << seed << ":\n" << found;
  }
}

TEST(RandomPrograms, HoldEachKindOfCallThatTheLibraryAccepts) {
  std::string text;
  Case tested;
  for (uint64_t seed = 0; seed < 600; ++seed) {
    generate(seed, tested);
    text += to_cpp(tested.script);
  }
  for (const char* call :
       {"matmul(", "einsum(\"abc,bcd->", "linear(", "attention(", "conv1d(", "conv2d(",
        "conv_transpose2d(", "max_pool2d(", "avg_pool2d(", "scatter_reduce(", "index_add_(",
        "index_put(", "masked_scatter", "] += ", "state[2]", "items[1]", ".reverse", ".steps"})
    EXPECT_NE(text.find(call), text.npos) << call;
}

TEST(Planner, ReusesAPlanThatAsksForATemporary) {
  for (int64_t side = 20; side < 30; ++side) {
    const Tensor x = rand({side, side}).eval(), y = rand({side, side}).eval();
    const Tensor scan = cumsum(y, 0), expected = (x.t() + cumsum(y, 0)).eval();
    x.copy_(x.t() + scan);
    EXPECT_TRUE(equal(x, expected));
  }
}

TEST(Planner, RepeatsAResultThatIsConstantAlongAnOuterLoop) {
  const Tensor x = full({2, 2, 2}, 8) * noise({2, 2, 1, 2}, {2, 1, 8, 4}, DType::Float32, 0);
  const std::string fused = elements_of(sum(x - mean(x, {}, true), 0, true));
  const Tensor centred = (x.eval() - mean(x, {}, true).eval()).eval();
  EXPECT_EQ(fused, elements_of(sum(centred, 0, true)));
}

TEST(Tester, NoticesOneWrongBit) {
  Case tested;
  generate(1, tested);
  const auto read = std::ranges::find_if(
      tested.expected, [](const Outcome& outcome) { return !outcome.elements.empty(); });
  ASSERT_NE(read, tested.expected.end());
  read->elements[0] ^= 1;
  EXPECT_THAT(find_fault(tested, Way::Interpreter), testing::HasSubstr("element 0 of"));
}

TEST(Tester, ShrinksAFailureToAFewLines) {
  // Stands for a fault: a script fails if it gets as far as a flip.
  const Fails flips = [](Case& candidate) {
    update_expected(candidate);
    for (size_t at = 0; at < candidate.script.size(); ++at)
      if (candidate.expected[at].status == Outcome::Status::Done &&
          to_cpp(candidate.script[at]).find("flip") != std::string::npos)
        return true;
    return false;
  };
  Case tested;
  for (uint64_t seed = 0; tested.script.size() < 20 || !flips(tested); ++seed)
    generate(seed, tested);
  EXPECT_THAT(
      to_cpp(shrink(tested, flips).script),
      testing::MatchesRegex("  Tensor v[0-9]+ = noise[^;]+;\n  Tensor v[0-9]+ = flip[^;]+;\n"));
}

}  // namespace
}  // namespace sinter::test
