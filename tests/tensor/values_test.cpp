// Values on which a fusing compiler is tempted to differ from op-by-op evaluation.
#include <bit>
#include <cfloat>

#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using enum DType;

Tensor bools(std::initializer_list<int64_t> values) { return ints(values, Bool); }

SINTER_BACKEND_SUITE(Integers);

TEST_P(Integers, WrapInEachIntermediateDType) {
  EXPECT_MATCH((ints({200, 17}, UInt8) + ints({100, 250}, UInt8)).to(Int32), ints({44, 11}));
  const Tensor a = ints({13, -12}, Int8), top = ints({INT32_MAX}), m = bools({1, 0});
  EXPECT_MATCH((a * a).to(Float32), floats({-87, -112}));
  EXPECT_MATCH(top + 1 > top, bools({0}));
  EXPECT_MATCH((m + m).to(Int32), ints({1, 0}));
}

TEST_P(Integers, DivideAsPythonDoes) {
  const Tensor a = ints({7, -7, 9}), b = ints({4, 4, -5});
  EXPECT_MATCH(a % b, ints({3, 1, -1}));
  EXPECT_MATCH(floor_divide(a, b), ints({1, -2, -2}));
  EXPECT_MATCH(fmod(a, b), ints({3, -3, 4}));
}

TEST_P(Integers, ThrowWhenDividedByZero) {
  const Tensor a = ints({6, 6}), b = ints({3, 0});
  EXPECT_ERROR(floor_divide(a, b).eval(), Error, "zero");
  EXPECT_ERROR((a % b).eval(), Error, "zero");
  EXPECT_ERROR(fmod(a, b).eval(), Error, "zero");
  EXPECT_ERROR((a % 0).eval(), Error, "zero");
  EXPECT_ERROR((ints({6}, UInt8) % 256).eval(), Error, "zero");
  EXPECT_MATCH(a / b, floats({2, kInf}));
}

TEST_P(Integers, WrapTheLowestOverMinusOne) {
  for (const auto& [dtype, value] :
       {std::pair<DType, int64_t>{Int32, INT32_MIN}, {Int64, INT64_MIN}}) {
    const Tensor lowest = ints({value}, dtype), minus_one = ints({-1}, dtype);
    EXPECT_MATCH(floor_divide(lowest, minus_one), lowest);
    EXPECT_MATCH(div(lowest, minus_one, Rounding::Trunc), lowest);
    EXPECT_MATCH(lowest % minus_one, ints({0}, dtype));
  }
}

TEST_P(Integers, RaiseToPowersExactly) {
  EXPECT_MATCH(pow(ints({3, 3, 2, -1}, Int64), ints({39, 41, -1, -3}, Int64)),
               ints({4052555153018976267, -420491770248316829, 0, -1}, Int64));
  EXPECT_MATCH(pow(ints({3, 2}, UInt64), uint64_t{1} << 63), ints({1, 0}, UInt64));
  EXPECT_MATCH(pow(ints({2, 4}), -2.0), floats({0.25, 0.0625}));
  EXPECT_ERROR(pow(ints({2, 4}), -2), ValueError, "negative integer -2");
}

TEST_P(Integers, LoseEveryBitToAnOversizedShift) {
  const Tensor counts = ints({31, 32, -1});
  EXPECT_MATCH(ints({1, 1, 1}) << counts, ints({INT32_MIN, 0, 0}));
  EXPECT_MATCH(ints({-8, -8, 8}) >> counts, ints({-1, -1, 0}));
  EXPECT_MATCH(ints({-8, -8, 8}, UInt32) >> counts.to(UInt32), ints({1, 0, 0}, UInt32));
}

TEST_P(Integers, SaturateWhenMadeFromFloats) {
  const Tensor x = floats({1e20, -1e20, kNaN, -1.9});
  EXPECT_MATCH(x.to(Int32), ints({INT32_MAX, INT32_MIN, 0, -1}));
  EXPECT_MATCH(x.to(UInt8), ints({255, 0, 0, 0}, UInt8));
  EXPECT_MATCH(x.to(Int64), ints({INT64_MAX, INT64_MIN, 0, -1}, Int64));
}

SINTER_BACKEND_SUITE(Floats);

TEST_P(Floats, AreNotContracted) {
  const Tensor a = floats({4097}), b = floats({4099});
  EXPECT_MATCH(a * b - b * a, floats({0}));
  EXPECT_MATCH(fma(a, b, -(a * b)), floats({-1}));
}

TEST_P(Floats, ObeyNoIdentityOfRealAlgebra) {
  EXPECT_MATCH(floats({kInf, kNaN, -2}) * 0, floats({kNaN, kNaN, -0.0}));
  EXPECT_MATCH(1 / (floats({-0.0}) + 0), floats({kInf}));
}

TEST_P(Floats, KeepSubnormals) {
  const Tensor x = floats({0x1p-140});
  EXPECT_MATCH(x * 0.5, floats({0x1p-141}));
  EXPECT_MATCH(x > 0, bools({1}));
  EXPECT_MATCH(log(x), floats({-97.040605}), 2e-7);
}

TEST_P(Floats, SurviveWhereTextbookFormulasOverflow) {
  EXPECT_MATCH(asinh(floats({-30000.5, 1e30})), floats({-11.002116, 69.770699}), 5e-7);
  EXPECT_MATCH(acosh(floats({1e180}, Float64)), floats({415.15846391948816}, Float64), 1e-15);
  EXPECT_MATCH(sinh(floats({89})), floats({2.2448064e38}), 5e-7);
  EXPECT_MATCH(sigmoid(floats({-200, 200})), floats({0, 1}));
  EXPECT_MATCH(sigmoid(floats({-95})), floats({std::exp(-95.0)}), 1e-3);
  EXPECT_MATCH(silu(floats({-90})), floats({-90 * std::exp(-90.0)}), 5e-7);
  EXPECT_MATCH(silu(floats({-712}, Float64)),
               floats({-712 * std::exp(-356.0) * std::exp(-356.0)}, Float64), 2e-15);
  const Tensor far = floats({1000, -kInf, kInf});
  EXPECT_MATCH(logaddexp(far, far), floats({1000.693147, -kInf, kInf}), 2e-7);
}

TEST_P(Floats, HaveExactRemainders) {
  EXPECT_MATCH(floats({1e10, 1, -5}) % floats({7, 0.1, kInf}), floats({4, 0.09999999, kInf}));
  EXPECT_MATCH(floor_divide(floats({1}), floats({0.1})), floats({9}));
}

TEST_P(Floats, CarryNumbersAsBits) {
  EXPECT_EQ(std::bit_cast<uint32_t>((floats({1}) * (1.0 / 7)).to_vector<float>().back()),
            0x3e124925);
  const Tensor x = floats({1, -1});
  EXPECT_MATCH(where(x > 0, x, -kInf), floats({1, -kInf}));
}

TEST_P(Floats, PassANaNOnFromEitherSide) {
  const Tensor a = floats({kNaN, 1}), b = floats({1, kNaN}), nans = floats({kNaN, kNaN});
  EXPECT_MATCH(maximum(a, b), nans);
  EXPECT_MATCH(clamp(a, 0, b), nans);
  EXPECT_MATCH(clamp(a, kNaN, 2), nans);
  EXPECT_MATCH(relu(a), a);
  EXPECT_MATCH(fmax(a, b), floats({1, 1}));
}

TEST_P(Floats, CountEveryNaNAsPositive) {
  const Tensor nans = floats({kNaN, -kNaN, kInf}) * 0;
  EXPECT_MATCH(signbit(nans), bools({0, 0, 0}));
  EXPECT_MATCH(copysign(2, nans), floats({2, 2, 2}));
}

TEST_P(Floats, GiveTheFirstOfTwoZerosAsTheExtreme) {
  const Tensor a = floats({-0.0, 0}), b = floats({0, -0.0});
  EXPECT_MATCH(minimum(a, b), a);
  EXPECT_MATCH(maximum(a, b), a);
}

TEST_P(Floats, ReplaceSpecialValuesWithTheDTypesExtremes) {
  const Tensor x = floats({kNaN, kInf, -kInf, 3}, Float16);
  EXPECT_MATCH(nan_to_num(x), floats({0, 65504, -65504, 3}, Float16));
  EXPECT_MATCH(nan_to_num(x, {}, 0.1), floats({0, 0.1, -65504, 3}, Float16));
  EXPECT_MATCH(x.nan_to_num(1, 2, -kInf), floats({1, 2, -kInf, 3}, Float16));
}

SINTER_BACKEND_SUITE(Halves);

TEST_P(Halves, RoundAfterEachOp) {
  EXPECT_MATCH(floats({2049, 70000}).to(Float16).to(Float32), floats({2048, kInf}));
  const Tensor a = floats({256}, BFloat16), b = floats({1}, BFloat16);
  EXPECT_MATCH((a + b) - a, floats({0}, BFloat16));
}

TEST_P(Halves, RoundANumberThatIsAddedOrCompared) {
  const Tensor x = floats({0.3}, BFloat16);
  EXPECT_MATCH(x == 0.3, bools({1}));
  EXPECT_MATCH(x - 0.3, floats({0}, BFloat16));
}

TEST_P(Halves, DoNotRoundALoneFactor) {
  const Tensor x = floats({0.125}, Float16), product = floats({12496}, Float16);
  const Tensor factor = scalar_tensor(100000, Float64);
  EXPECT_MATCH(x * 100000, product);
  EXPECT_MATCH(100000 * x, product);
  EXPECT_MATCH(x * factor, product);
  EXPECT_MATCH(factor * x, floats({kInf}, Float16));
  EXPECT_MATCH(100000 / floats({1000}, Float16), floats({100}, Float16));
}

TEST_P(Halves, FloorTheTrueQuotient) {
  const Tensor x = floats({560}, BFloat16), quotient = floats({186}, BFloat16);
  EXPECT_MATCH(floor_divide(x, floats({3}, BFloat16)), quotient);
  EXPECT_MATCH(floor_divide(x, 3), quotient);
}

TEST_P(Halves, GetTheSameValueFromANumberAsFromATensor) {
  for (const DType dtype : {Float16, BFloat16})
    for (const double x : {0.3, 2049.0, 2051.0, 257.0, 65519.9, 65520.0, 0x1p-25, 0x1.8p-24, -1e-9,
                           0x1p-14 - 0x1p-26, 0x1p-133, double{FLT_MAX}, -kInf, kNaN})
      EXPECT_MATCH(floats({-0.0}, dtype) + x, floats({x}, dtype)) << x;
}

SINTER_BACKEND_SUITE(ComplexNumbers);

TEST_P(ComplexNumbers, KeepTheirDigitsAtTheEndsOfTheRange) {
  const Tensor scale = floats({0x1p125, 0x1p-141}), z = complex(3 * scale, 4 * scale);
  EXPECT_MATCH(abs(z), 5 * scale, 5e-7);
  EXPECT_MATCH(real(z / z), floats({1, 1}), 5e-7);
  EXPECT_MATCH(imag(sqrt(z)), sqrt(scale), 5e-7);
  EXPECT_MATCH(real(log(z)), log(5 * scale), 5e-7);
  EXPECT_MATCH(real(log(complex(floats({1}), floats({1e-5})))), floats({5e-11}), 1e-6);
}

TEST_P(ComplexNumbers, TakeTheSideOfACutFromTheSignOfZero) {
  const Tensor z = complex(floats({-4, -4, 0}), floats({0, -0.0, 0}));
  EXPECT_MATCH(imag(sqrt(z)), floats({2, -2, 0}));
  EXPECT_MATCH(real(pow(z, 0)), floats({1, 1, 1}));
}

SINTER_BACKEND_SUITE(Closeness);

TEST_P(Closeness, FollowsTheTolerances) {
  const Tensor a = floats({1, 1, kInf, kInf, kNaN}), b = floats({1.000001, 1.1, kInf, 1, kNaN});
  EXPECT_MATCH(isclose(a, b), bools({1, 0, 1, 0, 0}));
  EXPECT_MATCH(isclose(a, b, 0, 0.2, true), bools({1, 1, 1, 0, 1}));
  EXPECT_FALSE(allclose(a, a));
  EXPECT_TRUE(allclose(a, a, 0, 0, true));
  EXPECT_TRUE(allclose(ints({10}, UInt8), ints({11}, UInt8), 0.1));
  EXPECT_ERROR(allclose(a, b.to(Float64)), TypeError, "Float32 and Float64");
  EXPECT_ERROR(isclose(a, b, -1), ValueError, "rtol -1");
}

TEST_P(Closeness, EqualNeedsTheSameSizesButNotTheSameDType) {
  EXPECT_TRUE(equal(ones({2, 3}), ones({3, 2}, Int8).t()));
  EXPECT_TRUE(equal(empty({0}), empty({0})));
  EXPECT_FALSE(equal(ones({2, 3}), ones({1, 3})));
  EXPECT_FALSE(equal(ones({2}), zeros({2})));
}

}  // namespace
}  // namespace sinter::test
