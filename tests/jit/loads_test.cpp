// Guarded loads and lookups, at the offsets and guards that random programs seldom reach.
#include "jit/native.hpp"
#include "kernel/sketch.hpp"

namespace sinter::test {
namespace {

using namespace kernel;
using Role = Sketch::Role;

constexpr Type kTypes[] = {Type::U8, Type::I16, Type::F32, Type::F64};

Value column(Sketch& s) { return s.builder.position(s.operand(Role::Position, Type::I64)); }

// The offsets rise by a scalar number of quarters from lane to lane, and now and then start anew.
TEST_P(EveryIsa, LookupsAgreeHoweverCloseTheirLanesLie) {
  for (const Type type : kTypes) {
    const Program program = elementwise([&](Sketch& s) {
      const Value offsets = (column(s) * s.builder.scalar(Type::I64, 0) >> 2) & 31;
      const int table = s.operand(Role::Input, type, 0);
      s.output(s.builder.load(table, 0, offsets));
      s.output(s.builder.load(table, 0, offsets + s.builder.scalar(Type::I64, 1)));
    });
    const Native native(program, GetParam());
    for (const int64_t quarters : {0, 1, 3, 4, 5, 8, 9, -2})
      for (const int64_t columns : {1, 5, 13, 31, 200}) {
        Launch launch = launch_of(program, columns);
        launch.scalars = {static_cast<uint64_t>(quarters), 7};
        ASSERT_TRUE(native.agrees(Trial(launch)));
      }
  }
}

TEST_P(EveryIsa, WindowsReadOnlyWhereBothOfTheirGuardsHold) {
  for (const Type type : kTypes)
    for (const Stride stride : {1, 2, 3, 6}) {
      const Program program = elementwise([&](Sketch& s) {
        const Value inside = column(s) < s.builder.scalar(Type::I64, 0);
        const Value row = s.builder.scalar(Type::Bool, 1);
        const int image = s.operand(Role::Input, type, stride);
        s.output(s.builder.load(image, 0, {}, inside & row));
        s.output(s.builder.load(image, 0, s.builder.scalar(Type::I64, 2), inside));
        s.output(s.builder.load(s.operand(Role::Input, type, stride), 0, {}, row));
      });
      const Native native(program, GetParam());
      for (const int64_t bound : {-1000, -20, 0, 3, 70, 1000})
        for (const uint64_t row : {0, 1}) {
          Launch launch = launch_of(program, 301);
          launch.scalars = {static_cast<uint64_t>(bound), row, 5};
          ASSERT_TRUE(native.agrees(Trial(launch)));
        }
    }
}

TEST(Lookups, PermuteNeighboursWhereTheTargetCan) {
  const Program program = elementwise([](Sketch& s) {
    s.output(s.builder.load(s.operand(Role::Input, Type::F32, 0), 0, s.input(Type::I64)));
  });
  const auto ir = [&](Isa isa) {
    return native::compile_to_text(serialize(program), isa, Artifact::LlvmIr);
  };
  EXPECT_GT(occurrences(ir(Isa::X86V3), "avx2.permd"), 0);
  EXPECT_GT(occurrences(ir(Isa::X86V4), "avx512.permvar"), 0);
}

}  // namespace
}  // namespace sinter::test
