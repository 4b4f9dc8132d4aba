#include "kernel/passes/optimize.hpp"

#include <gmock/gmock.h>

#include "kernel/checks.hpp"
#include "kernel/samples.hpp"
#include "support/random_program.hpp"
#include "support/tuning.hpp"

namespace sinter::test {
namespace {

using namespace kernel;
using testing::ElementsAre;

// Sums the columns of `count` matrices in one loop, which takes an array for each.
Program many_column_sums(int count) {
  return elementwise([&](Sketch& s) {
    s.builder.begin_loop(Sketch::kRows, s.zero, s.builder.extent(Sketch::kRows));
    std::vector<Value> sums(count);
    for (Value& sum : sums) sum = s.builder.accumulate(Combine::Sum, s.input(Type::F64, true));
    s.builder.end_loop();
    for (const Value sum : sums) s.output(s.builder.total(sum));
  });
}

TEST(Optimize, SplitsAChainInStrips) {
  const Program program = function_chain();
  const OptimizedProgram optimized = optimize(program);
  EXPECT_EQ(outline_of(optimized.program), "loop(strips(vector(sin) vector(tanh) vector(erf)))");
  constexpr int kLanes = tuning::kFissionStripLanes;
  EXPECT_THAT(optimized.local_lengths, ElementsAre(0, 0, kLanes, kLanes));
  EXPECT_TRUE(has_same_results(optimized, launch_of(program, 2 * kLanes + 5)));
}

TEST(Optimize, TakesEachVectorLoopInTurn) {
  Sketch s;
  s.across_columns([&] { s.output(tanh(sin(s.input(Type::F32)))); });
  s.across_columns([&] { s.output(exp(s.input(Type::F32))); });
  s.across_columns([&] { s.output(erf(cos(s.input(Type::F32)))); });
  EXPECT_EQ(outline_of(optimize(s.finish()).program),
            "loop(strips(vector(sin) vector(tanh)) vector(exp) strips(vector(cos) vector(erf)))");
}

TEST(Optimize, ShortensTheStripsUntilTheArraysFit) {
  const Program program =
      many_column_sums(tuning::kMaxLocalArrayBytes / 8 / tuning::kInterchangeStripLanes + 1);
  const OptimizedProgram optimized = optimize(program);
  EXPECT_EQ(optimized.local_lengths.back(), tuning::kInterchangeStripLanes / 2);
  EXPECT_TRUE(has_same_results(optimized, launch_of(program, tuning::kInterchangeStripLanes, 2)));
}

TEST(Optimize, LeavesAloneALoopWhoseArraysNeverFit) {
  const Program program =
      many_column_sums(tuning::kMaxLocalArrayBytes / 8 / tuning::kMinStripLanes + 1);
  EXPECT_EQ(optimize(program).program, program);
}

TEST(Optimize, KeepsTheResultsOfRandomPrograms) {
  int split = 0;
  for (int seed = 0; seed < 1500; ++seed) {
    const Launch launch = random_program(seed);
    const OptimizedProgram optimized = optimize(launch.program);
    if (optimized.program == launch.program) continue;
    ASSERT_TRUE(has_same_results(optimized, launch));
    split += optimized.local_lengths.back() != 0;
  }
  EXPECT_GT(split, 50);
}

}  // namespace
}  // namespace sinter::test
