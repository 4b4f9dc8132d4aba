#include "kernel/passes/fission.hpp"

#include "kernel/checks.hpp"
#include "kernel/samples.hpp"

namespace sinter::test {
namespace {

using namespace kernel;

constexpr int kColumns = 100;

Split choice_for(const Program& program) {
  return choose_fission(IndexedProgram(program), first_of(program, Prim::VectorLoop));
}

Program after_fission(const Program& program) {
  return split_loop(program, first_of(program, Prim::VectorLoop), choice_for(program));
}

TEST(Fission, GivesEachLongFunctionALoop) {
  const Program program = function_chain(), split = after_fission(program);
  EXPECT_EQ(outline_of(split), "loop(vector(sin) vector(tanh) vector(erf))");
  EXPECT_TRUE(has_same_results(split, launch_of(program, kColumns), kColumns));
}

TEST(Fission, LoadsAnInputAgainInsteadOfSavingIt) {
  const Program program = function_chain();
  EXPECT_EQ(after_fission(program).operands.size(), program.operands.size() + 2);
}

TEST(Fission, SavesAnInputThatAStoreMayOverwrite) {
  const Program program = elementwise([](Sketch& s) {
    const Value x = s.input(Type::F32), first = sin(x);
    s.output(first);
    s.output(tanh(first) + x);
  });
  const Program split = after_fission(program);
  EXPECT_EQ(outline_of(split), "loop(vector(sin) vector(tanh))");
  EXPECT_EQ(split.operands.size(), program.operands.size() + 2);
  Launch launch = launch_of(program, kColumns);
  launch.aliases = {{1, 0}};
  EXPECT_TRUE(has_same_results(split, launch, kColumns));
}

TEST(Fission, SplitsRightAfterADivision) {
  const Program program =
      elementwise([](Sketch& s) { s.output(tanh(3 / (sin(s.input(Type::F32)) + 2) * 5)); });
  const Split split = choice_for(program);
  ASSERT_EQ(split.before.size(), 1);
  EXPECT_EQ(split.before[0], first_of(program, Prim::Div) + 1);
}

TEST(Fission, LeavesAloneALoopWithLittleWorkOnOneSide) {
  const Program program = elementwise([](Sketch& s) { s.output(sin(s.input(Type::F32) * 2) + 1); });
  EXPECT_TRUE(choice_for(program).empty());
}

TEST(Fission, LeavesAloneALoopThatAccumulates) {
  Sketch s;
  Value sum;
  s.across_columns(
      [&] { sum = s.builder.accumulate(Combine::Sum, tanh(sin(s.input(Type::F32)))); });
  s.output(s.builder.total(sum));
  EXPECT_TRUE(choice_for(s.finish()).empty());
}

TEST(Fission, KeepsTheResultsWhereverItSplits) {
  const Program program = function_chain();
  const Id loop = first_of(program, Prim::VectorLoop);
  for (const Id place : IndexedProgram(program).held_by(loop))
    EXPECT_TRUE(has_same_results(split_loop(program, loop, {.before = {place}}),
                                 launch_of(program, kColumns), kColumns));
}

}  // namespace
}  // namespace sinter::test
