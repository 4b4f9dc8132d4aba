#include "math/emulate.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "math/pack.hpp"
#include "math/same_bits.hpp"
#include "ulp/samples.hpp"

namespace sinter::math {
namespace {

using ulp::same_bits;

// One lane, so that no neighbour sends a case down the careful path.
template <class T>
using One = Pack<T, 1>;

template <class T>
T value_of(const One<T>& pack) {
  T value;
  pack.store(&value);
  return value;
}

template <class T>
testing::AssertionResult fuses(T a, T b, T c) {
  const T result = value_of(emulated_fma<One<T>>(a, b, c));
  if (same_bits(result, std::fma(a, b, c))) return testing::AssertionSuccess();
  return testing::AssertionFailure() << (testing::Message() << std::hexfloat << a << " * " << b
                                                            << " + " << c << " gave " << result);
}

template <class T>
class Emulated : public testing::Test {};
using FloatTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(Emulated, FloatTypes);

TYPED_TEST(Emulated, FmaIsRightAtSpecialValues) {
  const auto values = ulp::special_values<TypeParam>();
  for (const TypeParam a : values) {
    for (const TypeParam b : values) {
      if (std::fabs(a) > std::fabs(b)) continue;
      for (const TypeParam c : values) ASSERT_TRUE(fuses(a, b, c));
    }
  }
}

TYPED_TEST(Emulated, FmaRoundsOnceAtTiesAndCancellations) {
  using T = TypeParam;
  using F = Format<T>;
  std::mt19937_64 random(1);
  const auto within = [&](int reach) { return int(random() % (2 * reach + 1)) - reach; };
  // Few set bits, or few clear ones, make ties likely.
  const auto number = [&](int exponent) {
    uint64_t bits = random();
    for (int sparser = random() % 6; sparser > 0; --sparser) bits &= random();
    if (random() % 2 == 0) bits = ~bits;
    const T size = std::ldexp(1 + (bits & F::kFractionMask) / F::kAllWhole, exponent);
    return random() % 2 == 0 ? size : -size;
  };
  for (int i = 0; i < 100'000; ++i) {
    const int first = within(F::kBias + 30), product = within(F::kBias + 70);
    const T a = number(first), b = number(product - first);
    ASSERT_TRUE(fuses(a, b, number(product + within(2 * F::kFractionBits + 5))));
    ASSERT_TRUE(fuses(a, b, -(a * b)));
  }
}

TYPED_TEST(Emulated, RoundingMatchesTheCLibrary) {
  for (const TypeParam x : ulp::special_values<TypeParam>()) {
    const One<TypeParam> pack = x;
    EXPECT_TRUE(same_bits(value_of(round(pack)), std::nearbyint(x))) << x;
    EXPECT_TRUE(same_bits(value_of(floor(pack)), std::floor(x))) << x;
    EXPECT_TRUE(same_bits(value_of(ceil(pack)), std::ceil(x))) << x;
    EXPECT_TRUE(same_bits(value_of(trunc(pack)), std::trunc(x))) << x;
  }
}

constexpr uint32_t kHalfInfinity = 0x7c00, kHalfSign = 0x8000;

// For kHalfInfinity this is 2^16, where the next number would be.
float half_by_definition(uint32_t bits) {
  const int exponent = bits >> 10, fraction = bits & 0x3ff;
  return exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
}

float from_half(uint32_t bits) { return value_of(emulated_from_half(One<uint32_t>(bits))); }
uint32_t to_half(float x) { return value_of(emulated_to_half(One<float>(x))); }

TEST(EmulatedHalf, ConvertsEveryFiniteValueAndRoundsTiesToEven) {
  for (uint32_t bits = 0; bits < kHalfInfinity; ++bits) {
    const float value = half_by_definition(bits);
    ASSERT_TRUE(same_bits(from_half(bits), value)) << bits;
    ASSERT_TRUE(same_bits(from_half(bits | kHalfSign), -value)) << bits;
    ASSERT_EQ(to_half(-value), bits | kHalfSign);

    const float tie = (value + half_by_definition(bits + 1)) / 2;
    ASSERT_EQ(to_half(std::nextafter(tie, 0.0F)), bits);
    ASSERT_EQ(to_half(tie), bits + bits % 2);
    ASSERT_EQ(to_half(std::nextafter(tie, 2 * tie)), bits + 1);
  }
}

TEST(EmulatedHalf, KeepsInfinitiesAndNans) {
  constexpr float kInfinity = Format<float>::kInfinity;
  EXPECT_EQ(from_half(kHalfInfinity | kHalfSign), -kInfinity);
  EXPECT_TRUE(std::isnan(from_half(kHalfInfinity + 1)));
  EXPECT_EQ(to_half(kInfinity), kHalfInfinity);
  EXPECT_EQ(to_half(-1e30F), kHalfInfinity | kHalfSign);
  EXPECT_GT(to_half(std::bit_cast<float>(0x7f800001U)), kHalfInfinity);
}

}  // namespace
}  // namespace sinter::math
