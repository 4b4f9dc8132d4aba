// Each rule fires where it should and nowhere else, and keeps the bits of the values at which it
// could differ. Reciprocal division meets its hard values in loops_test.cpp.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "jit/native.hpp"
#include "kernel/sketch.hpp"

namespace sinter::test {
namespace {

using namespace kernel;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Rounding it without a test would carry into the sign.
constexpr uint32_t kLongNan = 0x7fffffff;

uint64_t bits_of(float x) { return std::bit_cast<uint32_t>(x); }

Value scalar(Sketch& s, int index = 0) { return s.builder.scalar(Type::F32, index); }
Value floats(Sketch& s) { return s.input(Type::F32); }
Value bfloats(Sketch& s) { return unpack_bfloat16(s.input(Type::U16)); }

// The IR of the main loop that stores `result`.
std::string main_loop_of(const std::function<Value(Sketch&)>& result, Isa isa = Isa::X86V3) {
  const Program program = elementwise([&](Sketch& s) { s.output(result(s)); });
  const std::string ir = native::compile_to_text(serialize(program), isa, Artifact::LlvmIr);
  const size_t first = ir.find("\nmain:"), end = ir.find("\nnarrow:");
  EXPECT_TRUE(first < end && end != ir.npos) << ir;
  return ir.substr(first, end - first);
}

auto divides() { return HasSubstr("fdiv <"); }
auto checks_exponents() { return HasSubstr("fcmp une <"); }
auto tests_for_nans() { return ContainsRegex("fcmp (oeq|une) <"); }
auto rounds_by_itself() { return HasSubstr("roundeven.v"); }
auto rounds_in_converting() { return HasSubstr("cvt.ps2dq"); }
auto compares_longs() { return ContainsRegex("icmp [su]lt <[0-9]+ x i64>"); }

TEST(ReciprocalDivision, FiresForAScalarDivisor) {
  const std::string ir = main_loop_of([](Sketch& s) { return floats(s) / scalar(s); });
  EXPECT_THAT(ir, Not(divides()));
  EXPECT_THAT(ir, checks_exponents());
}

TEST(ReciprocalDivision, NeedsNoCheckOfWhatComesFromIntegers) {
  const std::string ir = main_loop_of(
      [](Sketch& s) { return (convert(s.input(Type::U8), Type::F32) - scalar(s, 1)) / scalar(s); });
  EXPECT_THAT(ir, Not(divides()));
  EXPECT_THAT(ir, Not(checks_exponents()));
}

TEST(ReciprocalDivision, LeavesAVaryingDivisorAnIdleDividerAndACpuWithoutFma) {
  EXPECT_THAT(main_loop_of([](Sketch& s) { return scalar(s) / floats(s); }), divides());
  EXPECT_THAT(main_loop_of([](Sketch& s) { return exp(floats(s)) / scalar(s); }), divides());
  EXPECT_THAT(main_loop_of([](Sketch& s) { return floats(s) / scalar(s); }, Isa::X86V2), divides());
}

TEST(OrdinaryBounds, FireForScalars) {
  const std::string ir = main_loop_of(
      [](Sketch& s) { return min_or_nan(scalar(s, 1), max_or_nan(scalar(s), floats(s))); });
  const std::string plain =
      main_loop_of([](Sketch& s) { return min(scalar(s, 1), max(scalar(s), floats(s))); });
  EXPECT_GT(occurrences(ir, "select <"), 0);
  EXPECT_EQ(occurrences(ir, "select <"), occurrences(plain, "select <"));
}

TEST(OrdinaryBounds, LeaveABoundThatVaries) {
  EXPECT_THAT(main_loop_of([](Sketch& s) { return max_or_nan(floats(s), scalar(s)); }),
              tests_for_nans());
}

TEST(BFloatRounding, FiresForArithmeticOnBFloatsAndScalars) {
  const auto result = [](Sketch& s) {
    const Value x = bfloats(s);
    return round_to_bfloat16(max_or_nan(scalar(s, 1), x * x + scalar(s)));
  };
  EXPECT_THAT(main_loop_of(result), Not(tests_for_nans()));
}

TEST(BFloatRounding, LeavesWhatMayBeAnyNan) {
  EXPECT_THAT(main_loop_of([](Sketch& s) { return round_to_bfloat16(floats(s) * scalar(s)); }),
              tests_for_nans());
}

TEST(ClampedConversion, FiresForScalarBoundsAndAShortInteger) {
  const std::string ir = main_loop_of([](Sketch& s) {
    return convert(min_or_nan(scalar(s, 1), max(scalar(s), round(floats(s)))), Type::U8);
  });
  EXPECT_THAT(ir, rounds_in_converting());
}

TEST(ClampedConversion, LeavesALongIntegerAndStopsAtABoundThatVaries) {
  const auto long_integer = [](Sketch& s) { return convert(round(floats(s)), Type::I32); };
  const auto varying_bound = [](Sketch& s) {
    const Value bound = floats(s);
    return convert(min(bound, round(floats(s))), Type::U8);
  };
  for (const std::string& ir : {main_loop_of(long_integer), main_loop_of(varying_bound)}) {
    EXPECT_THAT(ir, rounds_by_itself());
    EXPECT_THAT(ir, Not(rounds_in_converting()));
  }
}

std::string main_loop_of_bounds_check(Stride stride, bool bound_varies) {
  return main_loop_of([&](Sketch& s) {
    const Value position = s.builder.position(s.operand(Sketch::Role::Position, Type::I64, stride));
    const Value bound = bound_varies ? s.input(Type::I64) : s.builder.scalar(Type::I64, 0);
    return select(position < bound, floats(s), 0);
  });
}

TEST(ShortPositions, FireForConsecutivePositionsAndAScalar) {
  const std::string ir = main_loop_of_bounds_check(1, false);
  EXPECT_THAT(ir, HasSubstr("icmp slt <8 x i32>"));
  EXPECT_THAT(ir, Not(compares_longs()));
}

TEST(ShortPositions, LeaveOtherStridesAndABoundThatVaries) {
  EXPECT_THAT(main_loop_of_bounds_check(2, false), compares_longs());
  EXPECT_THAT(main_loop_of_bounds_check(1, true), compares_longs());
}

TEST_P(EveryIsa, ClampedConversionsAgreeForAnyBounds) {
  const Program program = elementwise([](Sketch& s) {
    const Value low = s.builder.scalar(Type::F32, 0), high = s.builder.scalar(Type::F32, 1);
    const auto clamp = [&](Value x) { return min_or_nan(high, max_or_nan(low, x)); };
    for (const Value x : {s.input(Type::F32), convert(s.input(Type::I16), Type::F32) / 4}) {
      s.output(convert(clamp(round(x)), Type::U8));
      s.output(convert(round(clamp(x)), Type::I8));
      s.output(convert(clamp(x), Type::I16));
      s.output(convert(max(low, round(min(high, x))), Type::U16));
      s.output(clamp(x));
    }
  });
  const Native native(program, GetParam());
  const float bounds[] = {-INFINITY, -200.5, -0.5, 0, 16.5, 255, 1e10, NAN};
  for (const float low : bounds)
    for (const float high : bounds) {
      Launch launch = launch_of(program, 700);
      launch.scalars = {bits_of(low), bits_of(high)};
      ASSERT_TRUE(native.agrees(Trial(launch))) << low << " to " << high;
    }
}

TEST_P(EveryIsa, RoundingToBFloat16KeepsEveryNaN) {
  const Program program = elementwise([](Sketch& s) {
    const Value a = bfloats(s), b = bfloats(s);
    const Value wide = bitcast(s.input(Type::U32) | 0x7fffff, Type::F32);
    for (const Value x : {a * b, a / b, sqrt(a), exp(a), tanh(a), a + scalar(s),
                          max_or_nan(scalar(s), a), a * wide})
      s.output(round_to_bfloat16(x));
    s.output(pack_bfloat16(floats(s)));
  });
  const Native native(program, GetParam());
  for (const uint64_t bits : {bits_of(1.5), bits_of(-INFINITY), uint64_t{kLongNan}}) {
    Launch launch = launch_of(program, 20'003);
    launch.scalars = {bits};
    ASSERT_TRUE(native.agrees(Trial(launch)));
  }
}

TEST_P(EveryIsa, PositionsCompareRightOnBothSidesOf32Bits) {
  const Program program = elementwise([](Sketch& s) {
    const Value position = s.builder.position(s.operand(Sketch::Role::Position, Type::I64));
    const Value bound = s.builder.scalar(Type::I64, 0);
    s.output(convert(position < bound, Type::F32));
    s.output(bitcast(position, Type::U64) < bitcast(bound, Type::U64));
  });
  const Native native(program, GetParam());
  for (const int64_t bound : {-300LL, 0LL, 500LL, 1LL << 31, (1LL << 32) + 5, -(1LL << 32)}) {
    Launch launch = launch_of(program, 2000);
    launch.scalars = {static_cast<uint64_t>(bound)};
    ASSERT_TRUE(native.agrees(Trial(launch)));
  }
}

// As the planner checks an index: wrapped if negative, and 0 with a Fault if it is out of range.
Value checked(Sketch& s, Value index, Value size) {
  const Value wrapped = select(index < 0, index + size, index);
  const Value is_inside = bitcast(wrapped, Type::U64) < bitcast(size, Type::U64);
  s.builder.fault(~is_inside, index, 0);
  return select(is_inside, wrapped, 0);
}

Value long_scalar(Sketch& s, int index) { return s.builder.scalar(Type::I64, index); }

Value look_up(Sketch& s, Value offset) {
  return s.builder.load(s.operand(Sketch::Role::Input, Type::F32, 0), 0, offset);
}

// table[row, column], for a table of scalar #0 by scalar #1 elements.
Value look_up_cell(Sketch& s, Value row, Value column) {
  const Value start = checked(s, convert(row, Type::I64), long_scalar(s, 0)) * long_scalar(s, 1);
  return look_up(s, start + checked(s, convert(column, Type::I64), long_scalar(s, 1)));
}

TEST(ShortOffsets, FireForIndicesFromFloatsAndBytes) {
  const auto cell = [](Sketch& s) {
    const Value row = floats(s);
    return look_up_cell(s, row, s.input(Type::U8));
  };
  for (const Isa isa : kIsas) EXPECT_THAT(main_loop_of(cell, isa), Not(compares_longs()));
}

TEST(ShortOffsets, LeaveLongsThatAreLoadedOrLeadToNoOffset) {
  const auto loaded = [](Sketch& s) {
    return look_up(s, checked(s, s.input(Type::I64), long_scalar(s, 0)));
  };
  const auto stored = [](Sketch& s) {
    return checked(s, convert(floats(s), Type::I64), long_scalar(s, 0));
  };
  EXPECT_THAT(main_loop_of(loaded), compares_longs());
  EXPECT_THAT(main_loop_of(stored), compares_longs());
}

TEST(SettledChoices, FireOnlyAfterTheFault) {
  const auto replaced = [](bool faults_first) {
    return main_loop_of([&](Sketch& s) {
      const Value index = s.input(Type::I64), is_good = index < 5;
      if (faults_first) s.builder.fault(~is_good, index, 0);
      const Value element = look_up(s, select(is_good, index, 0));
      s.builder.fault(~is_good, index, 0);
      return element;
    });
  };
  const auto selects_longs = ContainsRegex("select <8 x i1> %[0-9]+, <8 x i64>");
  EXPECT_THAT(replaced(true), Not(selects_longs));
  EXPECT_THAT(replaced(false), selects_longs);
}

// Most chunks have only floats from 0 up to 4, and the others have one of any kind.
Value mostly_small(Sketch& s) {
  const Value x = floats(s), rare = s.input(Type::I32);
  return select((rare == 8) & (s.input(Type::I32) < 1), x, min(abs(x), 3.5));
}

TEST_P(EveryIsa, ShortOffsetsKeepNegativeAndBadIndices) {
  const Program program = elementwise([](Sketch& s) {
    const Value row = mostly_small(s);
    s.output(look_up_cell(s, row, mostly_small(s)));
  });
  const Native native(program, GetParam());
  for (const uint64_t rows : {3, 4, 7}) {
    Launch launch = launch_of(program, 3000);
    launch.scalars = {rows, 5};
    EXPECT_TRUE(native.agrees(Trial(launch)));
  }
}

TEST_P(EveryIsa, ShortOffsetsGiveWayToLargeScalarsAndFloats) {
  const Program program = elementwise([](Sketch& s) {
    const Value scaled =
        convert(mostly_small(s), Type::I64) * long_scalar(s, 0) + long_scalar(s, 1);
    s.output(look_up(s, max(min(scaled, 40), -40)));
  });
  const Native native(program, GetParam());
  for (const auto& [factor, term] :
       {std::pair<int64_t, int64_t>{3, -2}, {1 << 27, 0}, {1L << 32, 1}, {-1, 1L << 31}}) {
    Launch launch = launch_of(program, 3000);
    launch.scalars = {static_cast<uint64_t>(factor), static_cast<uint64_t>(term)};
    EXPECT_TRUE(native.agrees(Trial(launch)));
  }
}

}  // namespace
}  // namespace sinter::test
