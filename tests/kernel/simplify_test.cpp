#include "kernel/passes/simplify.hpp"

#include "kernel/checks.hpp"
#include "kernel/sketch.hpp"

namespace sinter::test {
namespace {

using namespace kernel;

TEST(Simplify, DropsTheZeroThatASquareOrAnAbsoluteValueIsAddedTo) {
  const Program program = elementwise([](Sketch& s) {
    const Value x = s.input(Type::F32);
    s.output(0 + x * x);
    s.output(abs(x) + 0);
  });
  const Program simplified = simplify(program);
  EXPECT_EQ(count_of(simplified, Prim::Add), 0);
  EXPECT_TRUE(has_same_results(simplified, launch_of(program, 3000)));
}

TEST(Simplify, KeepsAnAdditionThatCanChangeABit) {
  const Program program = elementwise([](Sketch& s) {
    const Value x = s.input(Type::F32), y = s.input(Type::F32);
    for (const Value sum : {0 + x, 0 + x * y, 1 + x * x, 0 + -abs(x)}) s.output(sum);
  });
  EXPECT_EQ(simplify(program), program);
}

}  // namespace
}  // namespace sinter::test
