// Variables and Scatters: what they mean, what the Builder keeps of them, and what is refused.
#include <gmock/gmock.h>

#include <sinter/error.hpp>

#include "kernel/analysis/stages.hpp"
#include "kernel/checks.hpp"
#include "kernel/samples.hpp"

namespace sinter::test {
namespace {

using namespace kernel;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Runs the reference on a Sketch's program.
void run(const Program& program, int64_t columns, int64_t rows,
         std::initializer_list<void*> memory) {
  const Launch launch = launch_of(program, columns, rows);
  std::vector<uint64_t> bases;
  for (void* address : memory) bases.push_back(reinterpret_cast<uint64_t>(address));
  int64_t fault_values[kMaxFaults];
  run_reference(program, {bases.data(), nullptr, launch.extents.data(), launch.strides.data(),
                          nullptr, fault_values, 0});
}

void expect_refused(const Program& program, const char* problem) {
  EXPECT_THAT([&] { verify(program); }, ThrowsMessage<ValueError>(HasSubstr(problem)));
}

TEST(Variables, AReadKeepsItsValueWhenTheVariableIsAssignedTo) {
  std::vector<int32_t> in = {5, 6, 7, 8, 9}, out(5);
  run(delay_line(Type::I32), 1, 5, {in.data(), out.data()});
  EXPECT_THAT(out, ElementsAre(1, 1, 1, 5, 6));
}

// Three Variables: the first feeds the second, which a Fault looks at, and the third is stored.
void write_three_variables(Sketch& s) {
  Builder& b = s.builder;
  const Value first = b.variable(s.zero), second = b.variable(s.zero), third = b.variable(s.zero);
  s.down_rows([&] {
    b.fault(b.read(second) == 7, s.zero, 0);
    b.assign(second, b.read(first));
    b.assign(first, b.read(first) + 1);
    b.assign(third, b.read(third) + b.read(second));
  });
  s.output(b.read(third));
}

TEST(Variables, AreKeptOnlyWhereSomethingNeedsThem) {
  Sketch s;
  write_three_variables(s);
  const Value idle = s.builder.variable(s.zero);
  s.down_rows([&] { s.builder.assign(idle, s.builder.read(idle) + 1); });
  const Program whole = s.finish(), checks = s.builder.finish(true);
  EXPECT_EQ(outline_of(whole), "loop(loop())");
  EXPECT_EQ(count_of(whole, Prim::Variable), 3);
  EXPECT_EQ(count_of(whole, Prim::Assign), 3);
  EXPECT_EQ(count_of(checks, Prim::Variable), 2);
  EXPECT_EQ(count_of(checks, Prim::Assign), 2);
}

TEST(Variables, VaryInAVectorLoopWhateverTheyStartFrom) {
  const Program program = delay_line(Type::Bool);
  EXPECT_TRUE(program.code[first_of(program, Prim::Variable)].varying);
  EXPECT_THAT(to_text(program), HasSubstr("bool[] = variable %"));
}

TEST(Variables, OfTheOutermostLoopKeepItsRowsFromOverlapping) {
  Sketch s;
  const Value variable = s.builder.variable(s.zero);
  s.down_rows([&] { s.builder.assign(variable, s.builder.read(variable) + 1); });
  s.across_columns([&] { s.output(s.builder.read(variable)); });
  const Program program = s.finish();
  EXPECT_FALSE(find_stages(IndexedProgram(program), first_of(program, Prim::Loop)));
}

TEST(Variables, AndScattersComeBackFromTheirBytes) {
  for (const Program& program : {biquads(16), histogram(Combine::Replace, Type::F64)})
    EXPECT_EQ(deserialize(serialize(program)), program);
}

TEST(Variables, AreRefusedAsValues) {
  expect_refused(elementwise([](Sketch& s) { s.output(s.builder.variable(s.zero)); }),
                 "has no value");
  Program program = delay_line(Type::F32);
  Instruction& read = program.code[first_of(program, Prim::Read)];
  read.a = first_of(program, Prim::Load);
  expect_refused(program, "does not name a variable");
}

TEST(Variables, FromOutsideAVectorLoopCannotBeAssignedToInIt) {
  Sketch s;
  write_three_variables(s);
  Program program = s.finish();
  Instruction& loop =
      program.code[IndexedProgram(program).holder_of(first_of(program, Prim::Assign))];
  loop.prim = Prim::VectorLoop;
  loop.varying = true;
  expect_refused(program, "its variable is outside");
}

TEST(FewLanes, MustBeAPowerOfTwo) { expect_refused(biquads(24), "no power of two"); }

TEST(FewLanes, KeepTheStepsInsideTheVectorLoop) {
  EXPECT_EQ(outline_of(optimize(biquads(32)).program), "loop(vector(loop()))");
}

TEST(Interchange, TurnsVariablesIntoArrays) {
  for (const Program& program : {biquads(0), delay_line(Type::Bool)}) {
    const OptimizedProgram optimized = optimize(program);
    EXPECT_THAT(outline_of(optimized.program), HasSubstr("strips(vector() loop(vector())"));
    EXPECT_TRUE(has_same_results(optimized, tame_launch_of(program, 1100, 7)));
  }
}

TEST(Scatters, TakeEffectInTheOrderOfTheLanes) {
  std::vector<int64_t> bins = {1, 0, 1, 1, 0};
  std::vector<float> values = {0x1p24, 2, 1, 1, 3}, sums = {10, 0}, last(2);
  run(histogram(Combine::Sum, Type::F32), 5, 1, {bins.data(), values.data(), sums.data()});
  EXPECT_THAT(sums, ElementsAre(15, 0x1p24));
  run(histogram(Combine::Replace, Type::F32), 5, 1, {bins.data(), values.data(), last.data()});
  EXPECT_THAT(last, ElementsAre(3, 1));
}

TEST(Scatters, OfAConstantHappenOnceForEachLane) {
  const Program program = elementwise([](Sketch& s) {
    s.builder.scatter(s.operand(Sketch::Role::Output, Type::I64, 0), Combine::Sum, s.zero + 2, {});
  });
  EXPECT_TRUE(program.code[first_of(program, Prim::Scatter)].varying);
  int64_t count = 1;
  run(program, 50, 1, {&count});
  EXPECT_EQ(count, 101);
}

TEST(Scatters, AreDroppedFromAProgramThatOnlyChecks) {
  Sketch s;
  s.across_columns([&] {
    const Value bin = s.input(Type::I64);
    s.builder.fault(bin < 0, bin, 0);
    s.builder.scatter(s.operand(Sketch::Role::Output, Type::F32, 0), Combine::Sum,
                      s.input(Type::F32), bin);
  });
  EXPECT_EQ(count_of(s.finish(), Prim::Scatter), 1);
  const Program checks = s.builder.finish(true);
  EXPECT_EQ(count_of(checks, Prim::Scatter), 0);
  EXPECT_EQ(count_of(checks, Prim::Load), 1);
}

TEST(Scatters, NeedAnOperandOfTheirOwn) {
  const Program program = elementwise([](Sketch& s) {
    const int slot = s.operand(Sketch::Role::Output, Type::F32);
    s.builder.scatter(slot, Combine::Sum, s.builder.load(slot), {});
  });
  expect_refused(program, "shares its operand");
}

TEST(Scatters, AloneCanReplace) {
  expect_refused(column_scan(Combine::Replace, Type::F32), "out of range");
}

}  // namespace
}  // namespace sinter::test
