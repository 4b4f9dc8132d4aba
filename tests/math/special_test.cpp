// The special functions that are formulas of the op table, against MPFR and the C++ library.
#include <gtest/gtest.h>
#include <mpfr.h>

#include <cmath>
#include <numbers>
#include <sinter/sinter.hpp>

namespace sinter::test {
namespace {

using Real = long double;
constexpr Real kPi = std::numbers::pi_v<Real>;

Real true_digamma(Real x) {
  MPFR_DECL_INIT(value, 80);
  mpfr_set_ld(value, x, MPFR_RNDN);
  mpfr_digamma(value, value, MPFR_RNDN);
  return mpfr_get_ld(value, MPFR_RNDN);
}

// By Newton's method, on erfc where erf is flat.
Real true_erfinv(Real x) {
  const Real size = std::abs(x);
  Real y = size < 0.5 ? size : std::sqrt(-std::log(1 - size)) * 0.7;
  for (int step = 0; step < 60; ++step)
    y -= (size < 0.5 ? std::erf(y) - size : 1 - size - std::erfc(y)) * std::sqrt(kPi) / 2 *
         std::exp(y * y);
  return std::copysign(y, x);
}

Real true_sinc(Real x) {
  const Real whole = std::nearbyint(x);
  return std::sin(kPi * (x - whole)) / (kPi * x) * (std::fmod(whole, 2) == 0 ? 1 : -1);
}

struct Subject {
  const char* name;
  Tensor (*ours)(const Tensor& x);
  Real (*truth)(Real x);
  Tensor (*spread)(const Tensor& share);  ///< from (0, 1) to the arguments
  double bound;                           ///< in units of the last place
  double least_size = 0;                  ///< a smaller result counts as this large
};

#define OF(...) [](const Tensor& x) -> Tensor { return __VA_ARGS__; }
const Subject kSubjects[] = {
    {"erfinv", OF(erfinv(x)), true_erfinv, OF(2 * x - 1), 4},
    {"erfinv near 1", OF(erfinv(x)), true_erfinv, OF(1 - exp2(-52 * x)), 4},
    {"ndtr", OF(ndtr(x)), [](Real x) { return std::erfc(-x / std::sqrt(2.0L)) / 2; },
     OF(20 * x - 12), 5},
    {"digamma", OF(digamma(x)), true_digamma, OF(exp2(40 * x - 20)), 10, 2},
    {"digamma below 0", OF(digamma(x)), true_digamma, OF(-30 * x), 10, 2},
    {"i0", OF(i0(x)), [](Real x) { return std::cyl_bessel_il(0, std::abs(x)); }, OF(90 * x * x), 6},
    {"sinc", OF(sinc(x)), true_sinc, OF(1000 * pow(2 * x - 1, 5)), 5},
    {"logit", OF(logit(x)),
     [](Real x) { return x > 0.25 ? std::log1p((2 * x - 1) / (1 - x)) : std::log(x / (1 - x)); },
     OF(x* x), 4},
};
#undef OF

TEST(SpecialFunctions, StayWithinTheirBounds) {
  Generator stream(11);
  for (const Subject& subject : kSubjects)
    for (const DType dtype : {DType::Float32, DType::Float64}) {
      const Tensor x = subject.spread(rand({4000}, stream, DType::Float64)).to(dtype);
      const std::vector<double> given = x.to_vector<double>(),
                                got = subject.ours(x).to_vector<double>();
      Real worst = 0;
      for (size_t i = 0; i < given.size(); ++i) {
        if (!std::isfinite(got[i]) && (given[i] == 1 || given[i] == std::floor(given[i]))) continue;
        const Real want = subject.truth(given[i]),
                   size = std::max<Real>(std::abs(want), subject.least_size);
        const Real error =
            std::abs(got[i] - want) / std::ldexp(Real{finfo(dtype).eps}, std::ilogb(size));
        if (!(error <= worst) && got[i] != want) worst = error;
      }
      EXPECT_LE(worst, subject.bound) << subject.name << " in " << dtype;
    }
}

}  // namespace
}  // namespace sinter::test
