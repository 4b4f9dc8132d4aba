#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "math/floats.hpp"
#include "math/same_bits.hpp"
#include "ulp/measure.hpp"
#include "ulp/samples.hpp"

namespace sinter::ulp {
namespace {

using kernel::Function;
using testing::ElementsAre;

template <class T>
void expect_same(const Subject& subject, const Arguments<T>& arguments,
                 const std::vector<T>& actual, const std::vector<T>& expected) {
  const size_t i = std::ranges::mismatch(actual, expected, same_bits<T>).in1 - actual.begin();
  EXPECT_EQ(i, actual.size()) << to_text(subject, {0, arguments.a[i], arguments.b[i]}) << " is "
                              << std::hexfloat << actual[i] << ", not " << expected[i];
}

template <class T>
class Functions : public testing::Test {
 protected:
  static constexpr T kInfinity = math::Format<T>::kInfinity;
  static constexpr T kPi = std::numbers::pi_v<T>;

  static T at(Function function, T a, T b = 0) { return evaluate<T>(function, {{a}, {b}})[0]; }

  static T largest_size(Function function, const Arguments<T>& arguments) {
    T largest = 0;
    for (const T y : evaluate(function, arguments)) largest = std::max(largest, std::fabs(y));
    return largest;
  }
};
using FloatTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(Functions, FloatTypes);

TEST(Subjects, AreAllTheFunctionsOnFloats) {
  enum { Floats, F32, I64, U64 };
  std::vector<Function> on_floats, measured;
#define SINTER_FUNCTION(name, arity, types, cost) \
  if (types == Floats) on_floats.push_back(Function::name);
#include "kernel/functions.def"
  for (const Subject& subject : subjects()) measured.push_back(subject.function);
  EXPECT_EQ(measured, on_floats);
}

TYPED_TEST(Functions, KeepTheirBoundsAtSpecialValues) {
  for (const Subject& subject : subjects()) {
    const Worst worst = measure(subject, special_arguments<TypeParam>(subject));
    EXPECT_LE(worst.error, subject.bound) << to_text(subject, worst);
  }
}

TYPED_TEST(Functions, KeepTheirBoundsOnASample) {
  for (const Subject& subject : subjects()) {
    const Worst worst = measure(subject, random_arguments<TypeParam>(subject, 50'000, 1));
    EXPECT_LE(worst.error, subject.bound) << to_text(subject, worst);
    // No function is better than rounding, so a smaller figure means that nothing was measured.
    EXPECT_GE(worst.error, std::min(subject.bound, 0.45)) << name_of(subject.function);
  }
}

// The interpreter's loops for aarch64 are the portable ones, so it has no case here.
class InstructionSet : public testing::TestWithParam<Isa> {
 protected:
  void SetUp() override {
    if (!runs_on(GetParam(), hardware_isa())) GTEST_SKIP() << "needs " << isa_name(GetParam());
  }

  template <class T>
  static void expect_portable_bits(const Subject& subject) {
    for (const auto& arguments :
         {special_arguments<T>(subject), random_arguments<T>(subject, 10'000, 2)}) {
      expect_same(subject, arguments, evaluate(subject.function, arguments, GetParam()),
                  evaluate(subject.function, arguments, Isa::Portable));
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, InstructionSet, testing::Values(Isa::X86V2, Isa::X86V3, Isa::X86V4),
                         [](const auto& tested) {
                           std::string name = isa_name(tested.param);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST_P(InstructionSet, GivesTheBitsOfThePortableLoops) {
  for (const Subject& subject : subjects()) {
    expect_portable_bits<float>(subject);
    expect_portable_bits<double>(subject);
  }
}

TYPED_TEST(Functions, GiveTheSameBitsWhateverTheNeighbours) {
  using T = TypeParam;
  constexpr int kWidest = 64;
  for (const Subject& subject : subjects()) {
    const Arguments<T> arguments = random_arguments<T>(subject, 1000, 3);
    // Among copies of itself, and next to an infinity, which takes any rare path.
    Arguments<T> alone, disturbed;
    for (size_t i = 0; i < arguments.a.size(); ++i) {
      for (int lane = 0; lane < kWidest; ++lane) alone.add(arguments.a[i], arguments.b[i]);
      disturbed.add(arguments.a[i], arguments.b[i]);
      disturbed.add(subject.function == Function::lgamma ? -1 : this->kInfinity, 1);
    }
    const auto every = [](const std::vector<T>& all, size_t step) {
      std::vector<T> some;
      for (size_t i = 0; i < all.size(); i += step) some.push_back(all[i]);
      return some;
    };
    expect_same(subject, arguments, every(evaluate(subject.function, disturbed), 2),
                every(evaluate(subject.function, alone), kWidest));
  }
}

TYPED_TEST(Functions, AreExactAtTheFamiliarPoints) {
  using T = TypeParam;
  using enum Function;
  const T pi = this->kPi, infinity = this->kInfinity;
  const struct {
    Function function;
    T a, b, result;
  } points[] = {
      {exp, 0, 0, 1},
      {exp, -infinity, 0, 0},
      {exp, -1e30F, 0, 0},
      {expm1, -infinity, 0, -1},
      {log, 1, 0, 0},
      {cos, 0, 0, 1},
      {cos, pi, 0, -1},
      {cos, 2 * pi, 0, 1},
      {sin, pi / 2, 0, 1},
      {asin, 1, 0, pi / 2},
      {acos, 1, 0, 0},
      {acos, 0, 0, pi / 2},
      {acos, -1, 0, pi},
      {atan, 1, 0, pi / 4},
      {atan, infinity, 0, pi / 2},
      {cosh, 0, 0, 1},
      {tanh, 30, 0, 1},
      {tanh, -infinity, 0, -1},
      {acosh, 1, 0, 0},
      {erf, 7, 0, 1},
      {erf, -infinity, 0, -1},
      {erfc, 0, 0, 1},
      {erfc, infinity, 0, 0},
      {erfc, -infinity, 0, 2},
      {lgamma, 1, 0, 0},
      {lgamma, 2, 0, 0},
      {atan2, 0, -1, pi},
      {atan2, 1, -T(0), pi / 2},
      {atan2, infinity, infinity, pi / 4},
      {atan2, -infinity, -infinity, -3 * (pi / 4)},
      {pow, -1, infinity, 1},
      {pow, 0.25, -0.5, 2},
      {pow, 81, 0.25, 3},
      {hypot, 3, 4, 5},
  };
  for (const auto& [function, a, b, result] : points) {
    EXPECT_EQ(this->at(function, a, b) - result, 0)
        << name_of(function) << " at " << a << ", " << b;
  }
}

TYPED_TEST(Functions, AreExactAtPowersOfTwoAndTen) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  Arguments<T> exponents, powers;
  for (int n = Limits::min_exponent - Limits::digits; n < Limits::max_exponent; ++n) {
    exponents.add(n);
    powers.add(std::ldexp(T(1), n));
  }
  EXPECT_EQ(evaluate(Function::exp2, exponents), powers.a);
  EXPECT_EQ(evaluate(Function::log2, powers), exponents.a);

  for (int n = Limits::min_exponent10; n <= Limits::max_exponent10; ++n) {
    EXPECT_EQ(this->at(Function::log10, std::pow(10.0L, n)), n);
  }
}

TYPED_TEST(Functions, PowIsExactWhereTheResultFits) {
  using T = TypeParam;
  Arguments<T> arguments;
  std::vector<T> expected;
  for (int base = -1000; base <= 1000; ++base) {
    T power = 1;
    for (int n = 0; n < 64 && std::fabs(power) < 2 * math::Format<T>::kAllWhole; ++n) {
      arguments.add(base, n);
      expected.push_back(power);
      power *= base;
    }
  }
  const Subject& pow = *std::ranges::find(subjects(), Function::pow, &Subject::function);
  for (const T x : random_arguments<T>(pow, 10'000, 4).a) {
    arguments.add(x, 1);
    expected.push_back(x);
  }
  expect_same(pow, arguments, evaluate(Function::pow, arguments), expected);
}

TYPED_TEST(Functions, StayWithinOne) {
  using T = TypeParam;
  const T flat = std::sqrt(std::numeric_limits<T>::epsilon());
  Arguments<T> crest, origin, tail;
  for (int i = -50'000; i < 50'000; ++i) {
    crest.add(this->kPi / 2 + flat * i / 25'000);
    origin.add(flat * i / 25'000);
    tail.add(T(i) / 2500);
  }
  EXPECT_EQ(this->largest_size(Function::sin, crest), 1);
  EXPECT_EQ(this->largest_size(Function::cos, origin), 1);
  EXPECT_EQ(this->largest_size(Function::tanh, tail), 1);
  EXPECT_EQ(this->largest_size(Function::erf, tail), 1);
}

TEST(RoundToBfloat16, RoundsTiesToEvenAndKeepsNan) {
  Arguments<float> arguments;
  for (const uint32_t bits : {0x3f807fffU, 0x3f808000U, 0x3f808001U, 0x3f818000U, 0x80000001U,
                              0x00008001U, 0x7f7fffffU, 0xff800000U, 0x7f800001U, 0xffffffffU}) {
    arguments.add(std::bit_cast<float>(bits));
  }
  std::vector<uint32_t> results;
  for (const float y : evaluate(Function::round_to_bfloat16, arguments)) {
    results.push_back(std::bit_cast<uint32_t>(y));
  }
  EXPECT_THAT(results, ElementsAre(0x3f800000, 0x3f800000, 0x3f810000, 0x3f820000, 0x80000000,
                                   0x00010000, 0x7f800000, 0xff800000, 0x7fc00000, 0x7fc00000));
}

TEST(IntegerPow, WrapsLikeRepeatedMultiplication) {
  Arguments<int64_t> arguments;
  std::vector<int64_t> expected;
  for (const int64_t base : {0L, 1L, -1L, 2L, -3L, 7L, 1000003L, INT64_MAX, INT64_MIN}) {
    uint64_t power = 1;
    for (int64_t exponent = 0; exponent < 300; ++exponent, power *= base) {
      arguments.add(base, exponent);
      expected.push_back(static_cast<int64_t>(power));
    }
  }
  EXPECT_EQ(evaluate(Function::integer_pow, arguments), expected);
  // The odd residues modulo 2^64 have orders that divide 2^62.
  EXPECT_THAT(evaluate<int64_t>(Function::integer_pow, {{3}, {(int64_t{1} << 62) + 2}}),
              ElementsAre(9));
}

TEST(IntegerPow, OfANegativeExponentIsZeroButForOneAndMinusOne) {
  EXPECT_THAT(evaluate<int64_t>(Function::integer_pow, {{1, -1, -1, -1, 2, 0, INT64_MIN},
                                                        {-5, -5, -4, INT64_MIN, -1, -1, -64}}),
              ElementsAre(1, -1, 1, 1, 0, 0, 0));
}

using Words = std::array<uint32_t, 4>;

// The generator as Salmon, Moraes, Dror and Shaw define it.
Words philox4x32(Words c, uint32_t key0, uint32_t key1) {
  for (int round = 0; round < 10; ++round, key0 += 0x9e3779b9, key1 += 0xbb67ae85) {
    const uint64_t left = uint64_t{0xd2511f53} * c[0], right = uint64_t{0xcd9e8d57} * c[2];
    c = {uint32_t(right >> 32) ^ c[1] ^ key0, uint32_t(right), uint32_t(left >> 32) ^ c[3] ^ key1,
         uint32_t(left)};
  }
  return c;
}

TEST(Philox, GivesThePublishedAnswers) {
  EXPECT_THAT(evaluate<uint64_t>(Function::philox, {{0}, {0}}), ElementsAre(0xe169c58d6627e8d5));

  // The other published answers use all four counter words, so they vouch for the definition.
  ASSERT_THAT(philox4x32({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0xa4093822, 0x299f31d0),
              ElementsAre(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
  Arguments<uint64_t> arguments;
  std::vector<uint64_t> expected;
  for (uint64_t counter = ~0UL, key = ~0UL; expected.size() < 100; key += counter) {
    const Words words = philox4x32({uint32_t(counter), uint32_t(counter >> 32)}, key, key >> 32);
    arguments.add(counter, key);
    expected.push_back(counter = uint64_t{words[1]} << 32 | words[0]);
  }
  EXPECT_EQ(evaluate(Function::philox, arguments), expected);
}

}  // namespace
}  // namespace sinter::ulp
