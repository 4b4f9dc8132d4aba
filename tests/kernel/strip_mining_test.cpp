#include "kernel/passes/strip_mining.hpp"

#include "kernel/checks.hpp"
#include "kernel/samples.hpp"

namespace sinter::test {
namespace {

using namespace kernel;

TEST(StripMining, PutsALoopOverStripsAroundTheVectorLoop) {
  const Program program = function_chain();
  const auto [mined, loop] = strip_mine(program, first_of(program, Prim::VectorLoop), 16);
  EXPECT_EQ(outline_of(mined), "loop(strips(vector(sin tanh erf)))");
  EXPECT_EQ(loop, first_of(mined, Prim::VectorLoop));
  const Instruction& strips = mined.code[IndexedProgram(mined).holder_of(loop)];
  EXPECT_EQ(mined.code[strips.c].immediate, 16);
}

TEST(StripMining, KeepsTheCounterAndTheResultsWhereverTheLastStripEnds) {
  Sketch s;
  const Value column =
      s.builder.begin_vector_loop(Sketch::kColumns, s.zero + 3, s.builder.extent(Sketch::kColumns));
  s.output(column + s.input(Type::I64));
  s.builder.end_loop();
  const Program program = s.finish();
  const Program mined = strip_mine(program, first_of(program, Prim::VectorLoop), 16).program;
  for (const int columns : {4, 18, 19, 20, 100})
    EXPECT_TRUE(has_same_results(mined, launch_of(program, columns))) << columns;
}

TEST(StripMining, IsNotForALoopThatAccumulatesAcrossItsLanes) {
  Sketch s;
  Value sum;
  s.across_columns([&] { sum = s.builder.accumulate(Combine::Sum, s.input(Type::F32)); });
  s.output(s.builder.total(sum));
  const Program across = s.finish(), down = column_scan(Combine::Sum, Type::F32);
  EXPECT_FALSE(can_strip_mine(IndexedProgram(across), first_of(across, Prim::VectorLoop)));
  EXPECT_TRUE(can_strip_mine(IndexedProgram(down), first_of(down, Prim::VectorLoop)));
}

}  // namespace
}  // namespace sinter::test
