#include <gmock/gmock.h>

#include "kernel/analysis/stages.hpp"
#include "kernel/analysis/strides.hpp"
#include "kernel/analysis/uses.hpp"
#include "kernel/checks.hpp"
#include "kernel/sketch.hpp"

namespace sinter::test {
namespace {

using namespace kernel;
using testing::ElementsAre;

// For each column, the sum of `weight * x` over a Loop on `axis`. The weight is loaded before it.
class WeightedSums {
 public:
  explicit WeightedSums(int axis)
      : program_(elementwise([&](Sketch& s) {
          const Value weight = s.input(Type::F32);
          s.builder.begin_loop(axis, s.zero, s.builder.extent(axis));
          const Value x = s.input(Type::F32, true);
          const Value sum = s.builder.accumulate(Combine::Sum, weight * (x + x));
          s.builder.end_loop();
          s.output(s.builder.total(sum));
        })) {}

 private:
  Program program_;

 public:
  const IndexedProgram indexed{program_};
  const Id outermost = first_of(program_, Prim::Loop), lanes = first_of(program_, Prim::VectorLoop);
  const Id weight = lanes + 1, inner = lanes + 2, x = lanes + 3;
  const Id total = first_of(program_, Prim::Total);
};

TEST(Loops, KnowWhatTheyHoldAndWhereTheyEnd) {
  const WeightedSums p(Sketch::kRows);
  EXPECT_EQ(p.indexed.holder_of(p.outermost), kNone);
  EXPECT_EQ(p.indexed.holder_of(p.x), p.inner);
  EXPECT_EQ(p.indexed.end_of(p.inner), p.total - 1);
  EXPECT_EQ(p.indexed.holder_of(p.total - 1), p.lanes);
  EXPECT_EQ(p.indexed.end_of(p.x), p.x);
  EXPECT_THAT(p.indexed.held_by(p.lanes), ElementsAre(p.weight, p.inner, p.total, p.total + 1));
  EXPECT_THAT(p.indexed.held_by(p.lanes, Prim::Load), ElementsAre(p.weight));
}

TEST(Uses, CountAnInstructionOnceAndAnEndNever) {
  const WeightedSums p(Sketch::kRows);
  const std::vector<int> users = count_users(p.indexed);
  EXPECT_EQ(users[p.x], 1);
  EXPECT_EQ(users[p.inner], 0);
}

TEST(Uses, KeepAValueUntilTheEndOfALaterLoopThatNeedsIt) {
  const WeightedSums p(Sketch::kRows);
  const std::vector<Id> last_uses = find_last_uses(p.indexed);
  EXPECT_EQ(last_uses[p.weight], p.indexed.end_of(p.inner));
  EXPECT_EQ(last_uses[p.x], p.x + 1);
  EXPECT_EQ(last_uses[p.total + 1], p.total + 1);
}

TEST(Strides, RunFromLaneToLaneUnlessAnInnerLoopTakesTheAxisOver) {
  const WeightedSums down(Sketch::kRows), across(Sketch::kColumns);
  EXPECT_EQ(lane_stride_of(down.indexed, down.x), 1);
  EXPECT_EQ(stride_along(down.indexed, down.indexed.code[down.x], down.inner), kAnyStride);
  EXPECT_EQ(lane_stride_of(across.indexed, across.weight), 1);
  EXPECT_EQ(lane_stride_of(across.indexed, across.x), 0);
  EXPECT_EQ(lane_axis_in(down.indexed, down.outermost), kNoAxis);
}

// Three VectorLoops. The first fills scratch, and the one numbered `reader`, if any, reads it.
std::optional<Stages> stages_with_scratch_read_by(int reader) {
  Sketch s;
  const int scratch = s.operand(Sketch::Role::Scratch, Type::F32);
  s.across_columns([&] { s.builder.store(scratch, s.input(Type::F32)); });
  for (const int stage : {1, 2})
    s.across_columns(
        [&] { s.output(stage == reader ? s.builder.load(scratch) : s.input(Type::F32)); });
  const Program program = s.finish();
  return find_stages(IndexedProgram(program), first_of(program, Prim::Loop));
}

TEST(Stages, AreTheInnerLoopsOfARow) {
  const Stages stages = stages_with_scratch_read_by(-1).value();
  EXPECT_EQ(stages.count(), 3);
  EXPECT_FALSE(stages.last_runs_first);
}

TEST(Stages, RunBackwardIfScratchGoesToTheNextOne) {
  EXPECT_TRUE(stages_with_scratch_read_by(1).value().last_runs_first);
}

TEST(Stages, CannotOverlapIfScratchSkipsOne) {
  EXPECT_FALSE(stages_with_scratch_read_by(2).has_value());
}

TEST(Stages, NeedTwoInnerLoopsOfTheOutermost) {
  const WeightedSums p(Sketch::kRows);
  EXPECT_FALSE(find_stages(p.indexed, p.outermost).has_value());
  EXPECT_FALSE(find_stages(p.indexed, p.lanes).has_value());
}

}  // namespace
}  // namespace sinter::test
