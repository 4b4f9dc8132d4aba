#include "kernel/passes/interchange.hpp"

#include "kernel/checks.hpp"
#include "kernel/samples.hpp"

namespace sinter::test {
namespace {

using namespace kernel;

constexpr int kColumns = 200, kRows = 9;

Split choice_for(const Program& program) {
  return choose_interchange(IndexedProgram(program), first_of(program, Prim::VectorLoop));
}

Program after_interchange(const Program& program) {
  return split_loop(program, first_of(program, Prim::VectorLoop), choice_for(program));
}

// Sums `term` over the rows, for each column.
Program column_sums(const std::function<Value(Sketch&)>& term) {
  return elementwise([&](Sketch& s) {
    s.builder.begin_loop(Sketch::kRows, s.zero, s.builder.extent(Sketch::kRows));
    const Value sum = s.builder.accumulate(Combine::Sum, term(s));
    s.builder.end_loop();
    s.output(s.builder.total(sum));
  });
}

TEST(Interchange, MovesTheRowsOutsideAndTurnsTheAccumulatorIntoAnArray) {
  const Program program = column_sums([](Sketch& s) { return exp(s.input(Type::F32, true)); });
  ASSERT_EQ(outline_of(program), "loop(vector(loop(exp)))");
  const Program moved = after_interchange(program);
  EXPECT_EQ(outline_of(moved), "loop(vector() loop(vector(exp)) vector())");
  EXPECT_EQ(count_of(moved, Prim::Accumulate), 0);
  EXPECT_EQ(moved.operands.size(), program.operands.size() + 1);
  EXPECT_TRUE(has_same_results(moved, launch_of(program, kColumns, kRows), kColumns));
}

TEST(Interchange, KeepsEveryKindOfRunningResult) {
  for (const Type type : {Type::Bool, Type::I16, Type::U32, Type::F32, Type::F64})
    for (const Combine combine : {Combine::Sum, Combine::Product, Combine::Min, Combine::Max}) {
      if (type == Type::Bool && combine < Combine::Min) continue;
      const Program program = column_scan(combine, type), moved = after_interchange(program);
      EXPECT_EQ(count_of(moved, Prim::Accumulate), 0);
      EXPECT_TRUE(has_same_results(moved, launch_of(program, kColumns, kRows), kColumns));
    }
}

TEST(Interchange, MovesEveryLevelOfABlockedSum) {
  const Program program = elementwise([](Sketch& s) {
    Builder& b = s.builder;
    const Value rows = b.extent(Sketch::kRows),
                first = b.begin_loop(kNoAxis, s.zero, rows, s.zero + 4);
    b.begin_loop(Sketch::kRows, first, min(first + 4, rows));
    const Value run = b.accumulate(Combine::Sum, s.input(Type::F32, true));
    b.end_loop();
    const Value whole = b.accumulate(Combine::Sum, b.total(run));
    b.end_loop();
    s.output(b.total(whole));
  });
  const Program moved = after_interchange(program);
  EXPECT_EQ(outline_of(moved), "loop(vector() strips(vector() loop(vector()) vector()) vector())");
  EXPECT_TRUE(has_same_results(moved, launch_of(program, kColumns, kRows), kColumns));
}

TEST(Interchange, LeavesAloneALoopOverScratch) {
  const Program program = column_sums([](Sketch& s) {
    return s.builder.load(s.operand(Sketch::Role::Scratch, Type::F32, 1, true));
  });
  EXPECT_TRUE(choice_for(program).empty());
}

TEST(Interchange, LeavesAloneALoopWhoseLanesAreFarApart) {
  const Program program = column_sums([](Sketch& s) {
    return s.builder.load(s.operand(Sketch::Role::Input, Type::F32, kAnyStride, true));
  });
  EXPECT_TRUE(choice_for(program).empty());
}

}  // namespace
}  // namespace sinter::test
