// The generator's cheaper ways to the same bits, on the values at which they could differ.
#include <bit>
#include <cmath>

#include "jit/native.hpp"
#include "kernel/sketch.hpp"
#include "ops/real.hpp"

namespace sinter::test {
namespace {

using namespace kernel;

// Rounding it without a test would carry into the sign.
constexpr uint32_t kLongNan = 0x7fffffff;

uint64_t bits_of(float x) { return std::bit_cast<uint32_t>(x); }

// NOLINTNEXTLINE(misc-redundant-expression)
Value is_nan(Value x) { return x != x; }

TEST_P(EveryIsa, ClampedConversionsAgreeForAnyBounds) {
  const Program program = elementwise([](Sketch& s) {
    const Value low = s.builder.scalar(Type::F32, 0), high = s.builder.scalar(Type::F32, 1);
    const auto clamp = [&](Value x) {
      return select(is_nan(low) | is_nan(high), NAN, min(high, max(low, x)));
    };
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
    const auto half = [&] {
      return bitcast(convert(s.input(Type::U16), Type::U32) << 16, Type::F32);
    };
    const Value a = half(), b = half(), scalar = s.builder.scalar(Type::F32, 0);
    const Value wide = bitcast(s.input(Type::U32) | 0x7fffff, Type::F32);
    for (const Value x : {a * b, a / b, sqrt(a), exp(a), tanh(a), a + scalar, a * wide})
      s.output(round_to_bfloat16(x));
    s.output(convert(s.input(Type::U32) >> 16, Type::U16));
  });
  const Native native(program, GetParam());
  for (const uint64_t scalar : {bits_of(1.5), bits_of(-INFINITY), uint64_t{kLongNan}}) {
    Launch launch = launch_of(program, 20'003);
    launch.scalars = {scalar};
    ASSERT_TRUE(native.agrees(Trial(launch)));
  }
}

TEST_P(EveryIsa, FlooredDivisionAgreesForEverySign) {
  const Program program = elementwise([](Sketch& s) {
    const Value divisor = s.builder.scalar(Type::I32, 0);
    for (const Type type : {Type::U16, Type::I16, Type::I32}) {
      const Value x = convert(s.input(type), Type::I32);
      s.output(ops::floored_quotient(x, divisor));
      s.output(ops::floored_remainder(x, divisor));
    }
  });
  const Native native(program, GetParam());
  for (const int32_t divisor : {255, 1, 0, -7, INT32_MIN, INT32_MAX}) {
    Launch launch = launch_of(program, 500);
    launch.scalars = {static_cast<uint32_t>(divisor)};
    ASSERT_TRUE(native.agrees(Trial(launch))) << divisor;
  }
}

TEST_P(EveryIsa, ExpAgreesFromUnderflowToOverflow) {
  for (const Type type : {Type::F32, Type::F64}) {
    const Program program = elementwise([&](Sketch& s) {
      s.output(exp(convert(s.input(Type::I16), type) * (type == Type::F32 ? 0x1p-8 : 0x1p-5)));
      s.output(exp(s.input(type)));
    });
    ASSERT_TRUE(Native(program, GetParam()).agrees(Trial(launch_of(program, 20'003))));
  }
}

}  // namespace
}  // namespace sinter::test
