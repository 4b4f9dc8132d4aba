#include "interpreter/interpreter.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "interpreter/actions.hpp"
#include "interpreter/code.hpp"
#include "kernel/arithmetic.hpp"
#include "kernel/first_release.hpp"
#include "kernel/samples.hpp"
#include "kernel/serialize.hpp"
#include "support/random_program.hpp"

namespace sinter::test {
namespace {

using namespace kernel;
using interpreter::loops_for;
using interpreter::Routine;
using Role = Operand::Role;

// Runs a test on the loops of each instruction set. Those of aarch64 are the portable ones.
class EveryLevel : public testing::TestWithParam<Isa> {
 protected:
  void SetUp() override {
    const Isa isa = GetParam();
    if (!runs_on(isa, hardware_isa())) GTEST_SKIP() << "this machine lacks " << isa_name(isa);
    if (isa != Isa::Portable && isa != Isa::Neon && &loops_for(isa) == &loops_for(Isa::Portable))
      GTEST_SKIP() << "this build has no loops for " << isa_name(isa);
  }

  static void expect_agreement(Launch launch) {
    const Trial trial(std::move(launch));
    ASSERT_NO_THROW(verify(trial.program())) << trial.text();
    const Routine routine(trial.program(), GetParam());
    ASSERT_EQ(trial.disagreement([&](const Call& call) { return routine.run(call); }), "")
        << trial.text();
  }
};

INSTANTIATE_TEST_SUITE_P(Interpreter, EveryLevel,
                         testing::Values(Isa::Portable, Isa::X86V2, Isa::X86V3, Isa::X86V4,
                                         Isa::Neon),
                         [](const auto& info) {
                           std::string name = isa_name(info.param);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

// One row of `length` lanes, with unit strides.
class Row {
 public:
  explicit Row(int64_t length) : length_(length) {
    builder.begin_loop(0, index(0), builder.extent(0));
    builder.begin_vector_loop(1, index(0), builder.extent(1));
  }

  Value index(int number) { return builder.constant(Type::I64, number); }
  Value input(Type type) { return builder.load(builder.add_operand({Role::Input, type, {0, 1}})); }
  Value scalar(Type type) { return builder.scalar(type, scalars_++); }
  Value operand(Type type, bool varying) { return varying ? input(type) : scalar(type); }
  void output(Value value) {
    builder.store(builder.add_operand({Role::Output, value.type(), {0, 1}}), value);
  }

  Launch finish() {
    builder.end_loop();
    builder.end_loop();
    Launch launch{.program = builder.finish(), .extents = {1, length_}, .strides = {}};
    for (const Operand& operand : launch.program.operands)
      launch.strides.insert(launch.strides.end(), operand.strides.begin(), operand.strides.end());
    Random random(length_);
    launch.scalars.resize(scalars_);
    for (const Instruction& in : launch.program.code)
      if (in.prim == Prim::Scalar)
        launch.scalars[in.immediate] = random_number(random, in.type, false);
    return launch;
  }

  Builder builder{2};

 private:
  int64_t length_;
  int scalars_ = 0;
};

std::vector<Type> types(Type first, Type last) {
  std::vector<Type> all;
  for (int type = static_cast<int>(first); type <= static_cast<int>(last); ++type)
    all.push_back(static_cast<Type>(type));
  return all;
}

TEST_P(EveryLevel, AgreesWithTheReferenceOnRandomPrograms) {
  const char* asked = std::getenv("SINTER_TEST_PROGRAMS");
  const int count = asked ? std::atoi(asked) : 1500;
  for (int seed = 0; seed < count && !HasFailure(); ++seed) expect_agreement(random_program(seed));
}

TEST_P(EveryLevel, RunsAProgramOfTheFirstRelease) {
  expect_agreement(launch_of(deserialize(bytes_of_first_release()), 3001));
}

TEST_P(EveryLevel, ConvertsBetweenAllTypes) {
  for (const Type from : types(Type::Bool, Type::F64)) {
    Row row(3000);
    for (const Value value : {row.input(from), row.scalar(from)})
      for (const Type to : types(Type::Bool, Type::F64)) row.output(convert(value, to));
    expect_agreement(row.finish());
  }
}

TEST_P(EveryLevel, ComputesBinaryPrimitivesInEveryForm) {
  for (const Type type : types(Type::I8, Type::F64)) {
    for (int form = 0; form < 4; ++form) {
      Row row(1500 + form);
      const Value a = row.operand(type, form & 1), b = row.operand(type, form & 2);
      for (const Value result : {a + b, a - b, a * b, a / b, min(a, b), max(a, b), a == b, a != b,
                                 a < b, a <= b, select(a < b, b, a), -a, abs(a)})
        row.output(result);
      if (is_float(type))
        for (const Value result : {sqrt(a), floor(a), ceil(a), trunc(a), round(a), fma(a, b, a),
                                   min_or_nan(a, b), max_or_nan(a, b)})
          row.output(result);
      else
        for (const Value result : {a & b, a | b, a ^ b, a << b, a >> b}) row.output(result);
      if (is_signed(type)) row.output(floor_div(a, b));
      expect_agreement(row.finish());
    }
  }
}

TEST_P(EveryLevel, RoundsEachOperationOfAChain) {
  constexpr Prim kPrims[] = {Prim::Add, Prim::Sub, Prim::Mul,      Prim::Div,
                             Prim::Min, Prim::Max, Prim::MinOrNan, Prim::MaxOrNan};
  for (const Type type : {Type::F32, Type::F64}) {
    for (int form = 0; form < 8; ++form) {
      Row row(510);
      for (const Prim first : kPrims) {
        const auto inner = [&] {
          return row.builder.compute(first, type, row.operand(type, form & 1),
                                     row.operand(type, form & 2));
        };
        const Value c = row.operand(type, form & 4), t = inner();
        for (const Value result :
             {inner() + c, c * inner(), inner() - c, c - inner(), t * t, sqrt(abs(-inner())),
              min_or_nan(inner(), c), min_or_nan(c, inner()), max_or_nan(inner(), c),
              max_or_nan(c, inner())})
          row.output(result);
      }
      expect_agreement(row.finish());
    }
  }
}

TEST_P(EveryLevel, ConvertsHalves) {
  Row row(20000);
  const Value x = row.input(Type::F32);
  row.output(row.builder.compute(Prim::ToHalf, Type::U16, select(x == x, x, 0)));
  row.output(row.builder.compute(Prim::FromHalf, Type::F32, row.input(Type::U16)));
  row.output(pack_bfloat16(select(x == x, x, 0)));
  row.output(unpack_bfloat16(row.input(Type::U16)));
  expect_agreement(row.finish());
}

TEST_P(EveryLevel, AnInnerLoopTakesOverItsAxis) {
  Row row(5);
  const int input = row.builder.add_operand({Role::Input, Type::F32, {0, 1}});
  const Value own = row.builder.load(input);
  row.builder.begin_loop(1, row.index(0), row.builder.extent(1));
  const Value sum = row.builder.accumulate(Combine::Sum, own * row.builder.load(input));
  row.builder.end_loop();
  row.output(row.builder.total(sum));
  Launch launch = row.finish();
  launch.tame = true;
  expect_agreement(std::move(launch));
}

TEST_P(EveryLevel, CarriesVariablesOverAnyNumberOfLanes) {
  for (const Type type : {Type::F32, Type::F64}) {
    expect_agreement(tame_launch_of(biquads(std::nullopt, type), 1, 50));
    for (const int lanes : {1, 3, 4, 8, 11, 16, 32, 33, 1100})
      expect_agreement(tame_launch_of(biquads(0, type), lanes, 20));
  }
  for (const Type type : {Type::Bool, Type::I16, Type::F32})
    for (const int lanes : {3, 200}) expect_agreement(launch_of(delay_line(type), lanes, 7));
}

TEST_P(EveryLevel, ScattersInTheOrderOfTheLanes) {
  for_each_scatter([](Combine how, Type type) {
    expect_agreement(tame_launch_of(histogram(how, type), 1500));
    for (const Stride stride : {0, 1, 2})
      for (const int lanes : {5, 64})
        expect_agreement(tame_launch_of(row_scatter(how, type, stride), lanes, 9));
  });
}

// The handlers of one step of the program's last Loop, without the one that repeats it.
std::vector<interpreter::Handler> handlers_of_a_step(const interpreter::Code& code) {
  std::vector<interpreter::Handler> handlers;
  for (size_t i = code.controls.back().body; code.commands[i].run != interpreter::repeat_loop; ++i)
    if (code.commands[i].run) handlers.push_back(code.commands[i].run);
  return handlers;
}

TEST(Interpreter, ReadsAndComputesVariablesInPlace) {
  const interpreter::Loops& loops = loops_for(Isa::Portable);
  const auto copies_in = [&](const Program& program) {
    return std::ranges::count(handlers_of_a_step(lower(program, loops)),
                              loops.move(interpreter::Move::Copy, 4));
  };
  EXPECT_EQ(copies_in(biquads(8)), 0);
  EXPECT_GT(copies_in(delay_line(Type::F32)), 0);
}

TEST(Interpreter, RunsAFilterAsATightLoop) {
  using interpreter::Command;
  const interpreter::Loops& loops = loops_for(Isa::Portable);
  const interpreter::Code code = lower(biquads(std::nullopt), loops);
  const auto head = std::ranges::find(code.commands, loops.tight_loop(Type::F32), &Command::run);
  ASSERT_NE(head, code.commands.end());
  const std::span actions(head + 1, head->detail);
  const auto repeat =
      std::ranges::find(actions, action_code(interpreter::Action::Repeat), &Command::detail);
  EXPECT_EQ(repeat->in[0], 8) << "a load, a store, and six actions for nine operations";
}

TEST(Interpreter, MultipliesAndAddsInOneLoopOverTheOperands) {
  Row row(64);
  row.output(row.input(Type::F32) * row.input(Type::F32) + row.input(Type::F32));
  const auto code = interpreter::lower(row.finish().program, loops_for(Isa::Portable));
  const interpreter::LoopControl& loop = code.controls.back();
  // A chain, its two links, and the command that goes to the next block.
  EXPECT_EQ(loop.ragged_body - loop.body, 4);
}

TEST(Interpreter, ClampsInTheLoopOfTheArithmeticAroundIt) {
  Row row(64);
  const Value raised = max_or_nan(row.scalar(Type::F32), row.input(Type::F32) * 2);
  row.output(min_or_nan(row.scalar(Type::F32), raised) + 1);
  const auto code = interpreter::lower(row.finish().program, loops_for(Isa::Portable));
  const interpreter::Command& first = code.commands[code.controls.back().body];
  EXPECT_EQ(first.run, loops_for(Isa::Portable).chain(Type::F32));
  EXPECT_EQ(first.detail, 4) << "the number of links";
}

TEST(Interpreter, ReusesRegistersAlongAChain) {
  Row row(64);
  Value value = row.input(Type::F32);
  for (int i = 0; i < 100; ++i) value = floor(value);
  row.output(value);
  const auto code = interpreter::lower(row.finish().program, loops_for(Isa::Portable));
  EXPECT_EQ(code.registers.size(), 1);
}

void expect_transposed(Isa isa, int size, int64_t rows, int64_t columns) {
  const int64_t from_stride = rows + 3, to_stride = columns + 1;
  Random random(rows);
  std::vector<uint8_t> from(columns * from_stride * size), to(rows * to_stride * size), wanted = to;
  for (uint8_t& byte : from) byte = static_cast<uint8_t>(random.bits());
  for (int64_t r = 0; r < rows; ++r)
    for (int64_t c = 0; c < columns; ++c)
      std::memcpy(&wanted[(r * to_stride + c) * size], &from[(c * from_stride + r) * size], size);
  loops_for(isa).transpose(size, from.data(), from_stride, to.data(), to_stride, rows, columns);
  EXPECT_TRUE(to == wanted) << rows << " x " << columns << " of size " << size;
}

TEST_P(EveryLevel, TransposingMovesEveryElementAndNothingElse) {
  for (const int size : {1, 2, 4, 8, 16})
    for (const int rows : {1, 3, 4, 8, 15, 16, 37})
      for (const int columns : {1, 2, 7, 9, 16, 33})
        expect_transposed(GetParam(), size, rows, columns);
}

}  // namespace
}  // namespace sinter::test
