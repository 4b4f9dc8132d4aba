#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "differential/long/comparison.hpp"
#include "differential/long/routines.hpp"
#include "differential/long/shrink.hpp"
#include "support/memory_meter.hpp"
#include "support/work_meter.hpp"

namespace sinter::test {
namespace {

using Fault = Verdict::Fault;

Case long_case(uint64_t seed) {
  Case made;
  generate_long(seed, made);
  return made;
}

double work_to_evaluate(const Tensor& t) {
  set_backend(Backend::Interpreter);
  const ThreadLimit one(1);
  const WorkMeter meter(INFINITY);
  t.eval();
  return meter.work();
}

TEST(LongPrograms, CostNoMoreThanOpByOp) {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const std::string found = report_long(long_case(seed));
    ASSERT_TRUE(found.empty()) << "seed " << seed << ":\n" << found;
  }
}

TEST(LongPrograms, HaveTwentyStatementsOrMore) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    const Script script = long_case(seed).script;
    const auto drops = std::ranges::count(script, drop_form(), &Statement::form);
    EXPECT_GE(std::ssize(script) - drops, 20) << "seed " << seed;
  }
}

TEST(LongPrograms, ReadOnlyTameValues) {
  set_backend(Backend::Interpreter);
  for (uint64_t seed = 0; seed < 30; ++seed) {
    Runner runner(Pace::Stepwise);
    for (const Statement& statement : long_case(seed).script) {
      const Tensor read = runner.run(statement);
      if (!read.defined()) continue;
      const Tensor tame = (read == 0) | ((abs(read) > 1e-30) & (abs(read) < 1e9));
      ASSERT_TRUE(all(tame).item<bool>()) << "seed " << seed << ": " << to_cpp(statement);
    }
  }
}

TEST(WorkMeter, CountsEachInstructionOnEachTrip) {
  const Tensor x = noise({3200}, {1}, DType::Float32, 0);
  const double more = work_to_evaluate(x * x) - work_to_evaluate(square(x.narrow(0, 0, 1600)));
  // Each further trip steps the loop, loads, multiplies and stores.
  EXPECT_EQ(more, 1600.0 / kCountedLanes * (1 + kAccessWork + 1 + kAccessWork));
}

TEST(WorkMeter, FollowsLoopsWhoseBoundsDependOnOtherLoops) {
  constexpr int64_t kTerms = 1 << 20;
  const Tensor x = noise({kTerms}, {1}, DType::Float32, 0);
  const double plain = 1.0 * kTerms / kCountedLanes * (1 + kAccessWork + 1);
  EXPECT_NEAR(work_to_evaluate(sum(x)), plain, plain / 10);
}

TEST(WorkMeter, StopsARunAtItsLimit) {
  EXPECT_TRUE(usage_of(long_case(0).script, Pace::Stepwise, 1000).stopped);
}

TEST(MemoryMeter, CountsWhatIsInUseAtOnce) {
  constexpr int64_t kBytes = 1 << 16;
  const MemoryMeter meter;
  for (int step = 0; step < 10; ++step) {
    const Tensor a = empty({kBytes}, DType::UInt8), b = empty({kBytes}, DType::UInt8);
  }
  EXPECT_EQ(meter.peak_bytes() / kBytes, 2);
  EXPECT_EQ(meter.total_bytes() / kBytes, 20);
}

TEST(LongTester, NoticesOtherBitsMoreWorkAndMoreMemory) {
  const Script script = long_case(0).script;
  const Usage stepwise = usage_of(script, Pace::Stepwise);
  Usage wrong = stepwise, slow = stepwise, large = stepwise;
  wrong.reads.back() ^= 1;
  slow.work = kWorkBound(stepwise.work) + 1;
  large.peak_bytes = kMemoryBound(stepwise.peak_bytes) + 1;
  EXPECT_EQ(judge(script, stepwise, stepwise).fault, Fault::None);
  EXPECT_EQ(judge(script, stepwise, wrong).fault, Fault::Bits);
  EXPECT_EQ(judge(script, stepwise, slow).fault, Fault::Work);
  EXPECT_EQ(judge(script, stepwise, large).fault, Fault::Memory);
}

TEST(LongTester, ShrinksAFailureToAFewLines) {
  const auto rolls = [](const Script& script) {
    return to_cpp(script).find("roll") != std::string::npos;
  };
  uint64_t seed = 0;
  while (!rolls(long_case(seed).script)) ++seed;
  EXPECT_THAT(
      to_cpp(shrink_long(long_case(seed), rolls)),
      testing::MatchesRegex("  Tensor v[0-9]+ = noise[^;]+;\n  Tensor v[0-9]+ = roll[^;]+;\n"));
}

}  // namespace
}  // namespace sinter::test
