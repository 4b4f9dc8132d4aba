#include <gmock/gmock.h>

#include <sinter/error.hpp>

#include "kernel/checks.hpp"
#include "kernel/first_release.hpp"
#include "kernel/sketch.hpp"

namespace sinter::test {
namespace {

using namespace kernel;
using testing::HasSubstr;
using testing::ThrowsMessage;

Program applying(Prim prim, Type result, Type operands, int arity) {
  return elementwise([&](Sketch& s) {
    const Value a = s.input(operands), b = arity == 2 ? s.input(operands) : Value{};
    s.output(s.builder.compute(prim, result, a, b));
  });
}

auto is_refused_as(const char* problem) { return ThrowsMessage<ValueError>(HasSubstr(problem)); }

TEST(Primitives, KeepTheNumbersThatStoredProgramsHold) {
  EXPECT_EQ(static_cast<int>(Prim::Add), 12);
  EXPECT_EQ(static_cast<int>(Prim::Call), 40);
  EXPECT_EQ(static_cast<int>(Prim::MaxOrNan), 45);
  EXPECT_EQ(static_cast<int>(Prim::Scatter), 49);
}

TEST(Primitives, OfEachNumberComeBackFromTheirBytes) {
  for (const Program& program : {applying(Prim::UnpackBFloat16, Type::F32, Type::U16, 1),
                                 applying(Prim::PackBFloat16, Type::U16, Type::F32, 1),
                                 applying(Prim::FloorDiv, Type::I8, Type::I8, 2),
                                 applying(Prim::MinOrNan, Type::F64, Type::F64, 2),
                                 applying(Prim::MaxOrNan, Type::F32, Type::F32, 2)})
    EXPECT_EQ(deserialize(serialize(program)), program);
}

TEST(Primitives, GiveTheBitsOfWhatTheFirstReleaseWroteInTheirPlace) {
  const Program stored = deserialize(bytes_of_first_release()), today = program_of_op_bodies();
  for (const Prim prim :
       {Prim::UnpackBFloat16, Prim::PackBFloat16, Prim::FloorDiv, Prim::MinOrNan, Prim::MaxOrNan}) {
    EXPECT_EQ(count_of(stored, prim), 0) << name_of(prim);
    EXPECT_GT(count_of(today, prim), 0) << name_of(prim);
  }
  EXPECT_TRUE(has_same_results(stored, launch_of(today, 20'000)));
}

TEST(Verify, RefusesAPrimitiveOnATypeThatItDoesNotTake) {
  for (const auto& [prim, type] : {std::pair{Prim::FloorDiv, Type::U32},
                                   {Prim::FloorDiv, Type::F32},
                                   {Prim::MinOrNan, Type::I32}}) {
    const Program program = applying(prim, type, type, 2);
    EXPECT_THAT([&] { verify(program); }, is_refused_as("does not exist for this type"));
  }
  EXPECT_THAT([] { verify(applying(Prim::PackBFloat16, Type::U16, Type::F64, 1)); },
              is_refused_as("has an operand of the wrong type"));
}

TEST(Verify, RefusesAnUnknownPrimitive) {
  Program program = applying(Prim::Add, Type::F32, Type::F32, 2);
  program.code[first_of(program, Prim::Add)].prim =
      static_cast<Prim>(static_cast<int>(kLastPrim) + 1);
  EXPECT_THAT([&] { verify(program); }, is_refused_as("unknown primitive"));
}

}  // namespace
}  // namespace sinter::test
