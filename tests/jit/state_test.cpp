// Variables and Scatters in native code.
#include "jit/native.hpp"
#include "kernel/samples.hpp"

namespace sinter::test {
namespace {

using namespace kernel;

void expect_agreement(const Program& program, Isa isa, std::initializer_list<int> columns,
                      int rows) {
  const Native native(program, isa);
  for (const int count : columns)
    EXPECT_TRUE(native.agrees(Trial(tame_launch_of(program, count, rows))));
}

TEST_P(EveryIsa, CarriesVariablesWhateverTheHintSays) {
  expect_agreement(biquads(std::nullopt), GetParam(), {1}, 50);
  for (const int few_lanes : {0, 8, 32})
    expect_agreement(biquads(few_lanes), GetParam(), {1, 8, 13, 32, 75, 1100}, 20);
  expect_agreement(delay_line(Type::Bool), GetParam(), {3, 200}, 7);
}

// With 8 lanes, these have half of the register that AVX-512's own instructions work on.
TEST_P(EveryIsa, ComputesFunctionsInChunksOfFewLanes) {
  Sketch s;
  Builder& b = s.builder;
  b.begin_vector_loop(Sketch::kColumns, s.zero, b.extent(Sketch::kColumns), 8);
  const Value x = s.input(Type::F32), largest = b.accumulate(Combine::Max, x);
  for (const Value y : {exp(x), erf(x), log(x), convert(x, Type::U8), pack_bfloat16(x),
                        unpack_bfloat16(s.input(Type::U16))})
    s.output(y);
  b.end_loop();
  s.output(b.total(largest));
  expect_agreement(s.finish(), GetParam(), {5, 8, 43}, 1);
}

TEST(FewLanes, FillTheChunksOfTheMainLoop) {
  const auto ir_of = [](int few_lanes, Isa isa) {
    return native::compile_to_text(serialize(biquads(few_lanes)), isa, Artifact::LlvmIr);
  };
  EXPECT_EQ(occurrences(ir_of(8, Isa::X86V4), "<16 x float>"), 0);
  // A step subtracts twice in each vector of the main loop, and in the one of the narrow loop.
  for (const int vectors : {1, 2, 4})
    EXPECT_EQ(occurrences(ir_of(8 * vectors, Isa::X86V3), "fsub"), 2 * (vectors + 1));
}

TEST_P(EveryIsa, StoresLanesThatAreAllEqualToOneElement) {
  const Program program = elementwise([](Sketch& s) {
    Builder& b = s.builder;
    const Value count = b.variable(s.zero);
    s.down_rows([&] {
      b.assign(count, b.read(count) + 3);
      b.store(s.operand(Sketch::Role::Output, Type::I64, 0, true), b.read(count));
    });
  });
  expect_agreement(program, GetParam(), {1, 50}, 5);
}

// The Fault that follows the Scatter would have its chunk done again.
TEST_P(EveryIsa, ScattersEachLaneOnceAndInOrder) {
  for_each_scatter([](Combine how, Type type) {
    expect_agreement(histogram(how, type), GetParam(), {3, 700}, 1);
  });
}

// The Store overwrites the values in memory, and the Load after it makes it happen at once.
TEST_P(EveryIsa, ScattersTheValuesThatWereLoaded) {
  const Program program = elementwise([](Sketch& s) {
    const Value value = s.input(Type::F32);
    s.output(value + 1);
    const Value bin = s.input(Type::I64), is_good = bitcast(bin, Type::U64) < 8;
    s.builder.scatter(s.operand(Sketch::Role::Output, Type::F32, 0), Combine::Sum, value,
                      select(is_good, bin, 0));
  });
  Launch launch = tame_launch_of(program, 700);
  launch.aliases = {{1, 0}};
  launch.hints = kInPlace;
  EXPECT_TRUE(Native(program, GetParam()).agrees(Trial(launch)));
}

TEST_P(EveryIsa, ScattersRowsAsVectors) {
  for (const Stride stride : {0, 1, 2})
    for (const Combine how : {Combine::Sum, Combine::Max, Combine::Replace})
      expect_agreement(row_scatter(how, Type::F32, stride), GetParam(), {5, 150}, 9);
}

TEST(Scatters, ReadLoadedIndicesAndValuesFromTheirOperands) {
  const Program program = elementwise([](Sketch& s) {
    const Value bin = s.input(Type::I64), value = s.input(Type::F32);
    s.builder.scatter(s.operand(Sketch::Role::Output, Type::F32, 0), Combine::Sum, value, bin);
  });
  const std::string ir = native::compile_to_text(serialize(program), Isa::X86V3, Artifact::LlvmIr);
  EXPECT_EQ(occurrences(ir, "store <"), 0);
}

TEST(Scatters, AddConsecutiveLanesInVectors) {
  const std::string assembly = assembly_of(row_scatter(Combine::Sum, Type::F32, 1), Isa::X86V3);
  EXPECT_GT(occurrences(assembly, "vaddps"), 0);
  EXPECT_EQ(occurrences(assembly, "vaddss"), 1) << "for a row's last few lanes";
}

}  // namespace
}  // namespace sinter::test
