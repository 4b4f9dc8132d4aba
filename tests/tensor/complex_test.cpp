// Complex values at the edges, part by part. tests/math/complex_test.cpp holds the error bounds.
#include <bit>
#include <numbers>

#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using Complex = std::complex<double>;
using std::numbers::pi;

class ComplexEdges : public EveryBackend {
 protected:
  Tensor z(double re, double im) const { return tiled_as(dtype_, {Complex(re, im)}); }

  void use(DType dtype) { dtype_ = dtype; }

  testing::AssertionResult is(const Tensor& got, double re, double im, double tolerance = 0) const {
    const Tensor want = z(re, im);
    auto first = matches(real(got), real(want), tolerance);
    return first ? matches(imag(got), imag(want), tolerance) << " (imaginary)" : first;
  }

 private:
  DType dtype_ = DType::Complex64;
};
INSTANTIATE_TEST_SUITE_P(, ComplexEdges, testing::ValuesIn(backends()), [](const auto& tested) {
  return tested.param == Backend::Jit ? "Jit" : "Interpreter";
});

#define EXPECT_IS(...) EXPECT_TRUE(is(__VA_ARGS__))

TEST_P(ComplexEdges, APartStaysInRangeThoughThePowerOfEDoesNot) {
  EXPECT_IS(exp(z(89, 0.75)), 3.2849997e38, 3.0602941e38, 1e-6);
  EXPECT_IS(exp(z(300, 0)), kInf, 0);
  EXPECT_IS(exp(z(190, 0x1p-149)), kInf, std::ldexp(std::exp(190.0), -149), 1e-6);
  EXPECT_IS(expm1(z(100, 0x1p-30)), kInf, std::ldexp(std::exp(100.0), -30), 1e-6);
  EXPECT_IS(exp2(z(270, 0x1p-149)), kInf, 0x1p121 * std::numbers::ln2, 1e-6);
  EXPECT_IS(sin(z(0, 120)), 0, kInf);
  EXPECT_IS(sin(z(2, -88.5)), 1.2380483e38, 5.6660219e37, 1e-6);
  EXPECT_IS(sin(z(0.75, 89.5)), 2.5227861e38, 2.7080244e38, 1e-6);
  const Complex power = std::pow(Complex(0x1p51, 0x1p49), 2.51F);
  EXPECT_IS(pow(z(0x1p51, 0x1p49), 2.51), power.real(), power.imag(), 5e-5);
  use(DType::Complex128);
  EXPECT_IS(exp(z(710, 0.75)), 1.6345891e308, 1.5227774e308, 1e-7);
}

TEST_P(ComplexEdges, DivisionWorksAtBothEndsOfTheRange) {
  for (const DType dtype : {DType::Complex64, DType::Complex128}) {
    use(dtype);
    const double huge = dtype == DType::Complex64 ? 0x1p127 : 0x1p1023;
    const double least = dtype == DType::Complex64 ? 0x1p-149 : 0x1p-1074;
    EXPECT_IS(z(huge, huge) / z(1, 1), huge, 0);
    EXPECT_IS(z(huge, 0) / z(huge, huge), 0.5, -0.5);
    EXPECT_IS(z(least, 3 * least) / z(2 * least, least), 1, 1);
    EXPECT_IS(z(huge, least) / 1, huge, least);
    EXPECT_IS(z(huge, huge) / z(-least, 0), -kInf, -kInf);
    EXPECT_IS(lerp(z(-huge, 1), z(huge, 5), 0.25), -huge / 2, 2);
  }
}

TEST_P(ComplexEdges, DivisionKeepsInfinitiesAndZeros) {
  EXPECT_IS(z(1, 2) / z(kInf, kInf), 0, 0);
  EXPECT_IS(z(1, 2) / z(-kInf, kNaN), -0.0, -0.0);
  EXPECT_IS(z(kInf, -kInf) / 2, kInf, -kInf);
  EXPECT_IS(z(kInf, kNaN) / z(2, 1), kInf, kNaN);
  EXPECT_IS(z(-1, kInf) / 0, -kInf, kInf);
  EXPECT_IS(z(0, -3) / z(0, 3), -1, -0.0);
  EXPECT_IS(z(0, 0) / 0, kNaN, kNaN);
  EXPECT_IS(z(kInf, 1) / z(kInf, 1), kNaN, kNaN);
  EXPECT_IS(z(1, kNaN) / z(kInf, 0), kNaN, kNaN);
  EXPECT_IS(z(kInf, 1) / z(kNaN, 1), kNaN, kNaN);
}

TEST_P(ComplexEdges, InfinitiesFollowC99) {
  EXPECT_IS(exp(z(-kInf, kInf)), 0, 0);
  EXPECT_IS(exp(z(kInf, kNaN)), kInf, kNaN);
  EXPECT_IS(cosh(z(-kInf, 0)), kInf, -0.0);
  EXPECT_IS(tanh(z(kInf, kInf)), 1, 0);
  EXPECT_IS(tanh(z(30, kInf)), kNaN, kNaN);
  EXPECT_IS(acos(z(kInf, kInf)), pi / 4, -kInf, 2e-7);
  EXPECT_IS(acos(z(0, kNaN)), pi / 2, kNaN);
  EXPECT_IS(atanh(z(kNaN, -kInf)), 0, -pi / 2);
  EXPECT_IS(log(z(-kInf, -0.0)), kInf, -pi);
  EXPECT_IS(log(z(-0.0, 0)), -kInf, pi);
  EXPECT_IS(log(z(kNaN, kInf)), kInf, kNaN);
}

TEST_P(ComplexEdges, FunctionsBeyondC99TakeTheLimitsOfTheirFormulas) {
  EXPECT_IS(expm1(z(-kInf, kNaN)), -1, 0);
  EXPECT_IS(expm1(z(kInf, -0.0)), kInf, -0.0);
  EXPECT_IS(exp2(z(kInf, -0.0)), kInf, -0.0);
  EXPECT_IS(log1p(z(-1, -0.0)), -kInf, -0.0);
  EXPECT_IS(log1p(z(-2, -0.0)), 0, -pi);
  EXPECT_IS(log1p(z(kInf, kNaN)), kInf, kNaN);
  EXPECT_IS(rsqrt(z(-1, kInf)), 0, 0);
  EXPECT_IS(sigmoid(z(kInf, kNaN)), 1, 0);
  EXPECT_MATCH(abs(sigmoid(z(-kInf, 1))), floats({0}));
  EXPECT_MATCH(abs(sigmoid(z(-300, 1))), floats({0}));
}

TEST_P(ComplexEdges, SumsOfPowersOfEDoNotOverflow) {
  EXPECT_IS(logaddexp(z(1000, 0), z(1000, pi / 2)), 1000 + std::numbers::ln2 / 2, pi / 4, 1e-6);
  EXPECT_IS(logaddexp(z(-kInf, 0), z(2, 1)), 2, 1);
  EXPECT_IS(logaddexp(z(-kInf, 0), z(-kInf, 0)), -kInf, 0);
  const Tensor terms = stack({z(1000, 0), z(1000, pi / 2)});
  EXPECT_IS(logcumsumexp(terms, 0)[1], 1000 + std::numbers::ln2 / 2, pi / 4, 1e-6);
}

TEST_P(ComplexEdges, PowersOfZeroAndInfinity) {
  EXPECT_IS(pow(z(0, 0), 2.5), 0, 0);
  EXPECT_IS(pow(z(0, 0), -2.5), kInf, kNaN);
  EXPECT_IS(pow(z(kInf, 1), -2.5), 0, 0);
  EXPECT_IS(pow(z(kInf, kNaN), 2.5), kInf, kNaN);
  EXPECT_IS(pow(z(kInf, 1), -2), 0, 0);
  EXPECT_IS(pow(z(kNaN, 1), z(0, 0)), 1, 0);
  EXPECT_IS(pow(z(-0.5, 0), 3e38), 0, 0);
}

// A hash of the results on a lattice that avoids the axes.
uint64_t digest_of(Tensor (*function)(const Tensor&, const Tensor&)) {
  std::vector<Complex> lattice;
  for (int re = -40; re < 40; ++re)
    for (int im = -40; im < 40; ++im) lattice.emplace_back((re + 0.375) / 8, (im + 0.25) / 8);
  uint64_t digest = 0xcbf29ce484222325;
  for (const DType dtype : {DType::Complex64, DType::Complex128}) {
    const Tensor z = tensor(lattice, dtype).eval();
    for (const Complex y : function(z, Tensor(1 - conj(z)).eval()).to_vector<Complex>())
      for (const double part : {y.real(), y.imag()})
        digest = std::rotl(digest ^ std::bit_cast<uint64_t>(part), 32) * 0x100000001b3;
  }
  return digest;
}

#define EXPECT_DIGEST(expression, digest)                                               \
  EXPECT_EQ(digest_of([](const Tensor& z, [[maybe_unused]] const Tensor& w) -> Tensor { \
              return expression;                                                        \
            }),                                                                         \
            digest##U)

TEST(OrdinaryComplexArguments, KeepTheBitsOfTheFirstRelease) {
  set_backend(Backend::Interpreter);
  EXPECT_DIGEST(z / w, 0x688518502b03be4b);
  EXPECT_DIGEST(pow(z, w), 0x65178680faa67fb3);
  EXPECT_DIGEST(pow(z, -2), 0x872578e5925a3e4e);
  EXPECT_DIGEST(lerp(z, w, 0.3), 0x146e7074e0a6f925);
  EXPECT_DIGEST(reciprocal(z), 0xdcac457e7fd69a10);
  EXPECT_DIGEST(sqrt(z), 0xadc3b0c0cd18053e);
  EXPECT_DIGEST(rsqrt(z), 0xd38b9ff62cf898ce);
  EXPECT_DIGEST(exp(z), 0xe602097abd54d1ae);
  EXPECT_DIGEST(exp2(z), 0x85150342b551e8e0);
  EXPECT_DIGEST(expm1(z), 0x060bf185cd1ef36e);
  EXPECT_DIGEST(log(z), 0x9c395c020445f612);
  EXPECT_DIGEST(log2(z), 0x8ed88782a280708c);
  EXPECT_DIGEST(log10(z), 0x35642943fce7a039);
  EXPECT_DIGEST(log1p(z), 0xb661332f863d1e7d);
  EXPECT_DIGEST(sin(z), 0xd94ee57418565dd1);
  EXPECT_DIGEST(cos(z), 0x7d1b0b51d1272bdd);
  EXPECT_DIGEST(tan(z), 0x5942cd3e937718ae);
  EXPECT_DIGEST(sinh(z), 0xc224284a51148f11);
  EXPECT_DIGEST(cosh(z), 0x7857e918fc17cad4);
  EXPECT_DIGEST(tanh(z), 0x40607e99198e096b);
  EXPECT_DIGEST(asin(z), 0x771c903d78578d35);
  EXPECT_DIGEST(acos(z), 0xba8d3dfca91a8bc0);
  EXPECT_DIGEST(asinh(z), 0xf1a475e07aaaaec5);
  EXPECT_DIGEST(acosh(z), 0x4efa9dc6375d1561);
  EXPECT_DIGEST(sigmoid(z), 0x6e685aab877ac883);
  EXPECT_DIGEST(silu(z), 0x65fee8c9172d70c6);
  EXPECT_DIGEST(real(atan(z)), 0x6ded994946c3e955);
  EXPECT_DIGEST(imag(atanh(z)), 0x1ad8d7721a67685e);
  set_backend(Backend::Auto);
}

}  // namespace
}  // namespace sinter::test
