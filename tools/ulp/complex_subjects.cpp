#include "ulp/complex_subjects.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sinter::ulp {
namespace {

using Wide = long double;
constexpr Wide kLn2 = std::numbers::ln2_v<Wide>, kLn10 = std::numbers::ln10_v<Wide>;
constexpr Wide kOne = 1, kTwo = 2;

WideComplex exact_expm1(WideComplex z) {
  if (std::abs(z.real()) < 1) return kTwo * std::exp(z / kTwo) * std::sinh(z / kTwo);
  return std::exp(z) - kOne;
}

WideComplex exact_log1p(WideComplex z) {
  return std::abs(z) < 0.5 ? kTwo * std::atanh(z / (kTwo + z)) : std::log(kOne + z);
}

WideComplex exact_pow(WideComplex z, WideComplex w) {
  return w == Wide{0} ? kOne : std::exp(w * std::log(z));
}

WideComplex logistic(WideComplex numerator, WideComplex z) {
  return numerator / (kOne + std::exp(-z));
}

Wide modulus(WideComplex, WideComplex, WideComplex exact) { return std::abs(exact); }

// In these three, a rounded intermediate is magnified.
Wide of_exp2(WideComplex z, WideComplex, WideComplex exact) {
  return std::abs(exact) * std::max(kOne, std::abs(z.imag()));
}
Wide of_pow(WideComplex z, WideComplex w, WideComplex exact) {
  return std::abs(exact) * std::max(kOne, std::abs(w * std::log(z)));
}
Wide of_logistic(WideComplex z, WideComplex, WideComplex exact) {
  return std::abs(exact) * std::max(kOne, std::abs(logistic(1, z)));
}

WideComplex unchanged(WideComplex, WideComplex other) { return other; }

// Mostly such that the power is neither 0 nor infinite.
WideComplex exponent_for(WideComplex z, WideComplex other) {
  const WideComplex cut(std::fmod(other.real(), 800), std::fmod(other.imag(), 800));
  return cut / std::max(kOne, std::abs(std::log(z)));
}

#define SINTER_SUBJECT(name, bound, expression, exact, ...)                                     \
  ComplexSubject {                                                                              \
    name, bound,                                                                                \
        [](const Tensor& z, [[maybe_unused]] const Tensor& w) -> Tensor { return expression; }, \
        [](WideComplex z, [[maybe_unused]] WideComplex w) -> WideComplex { return exact; },     \
        __VA_ARGS__                                                                             \
  }
#define SINTER_FORMULA(name, bound, ...) SINTER_SUBJECT(#name, bound, sinter::name(z), __VA_ARGS__)
#define SINTER_STANDARD(name, bound, ...) SINTER_FORMULA(name, bound, std::name(z), __VA_ARGS__)

constexpr ComplexSubject kSubjects[] = {
    SINTER_STANDARD(abs, 2),
    SINTER_FORMULA(angle, 3, std::arg(z)),
    SINTER_STANDARD(sqrt, 3),
    SINTER_STANDARD(exp, 5),
    SINTER_STANDARD(sin, 6),
    SINTER_STANDARD(cos, 6),
    SINTER_STANDARD(tan, 12),
    SINTER_STANDARD(sinh, 6),
    SINTER_STANDARD(cosh, 6),
    SINTER_STANDARD(tanh, 12),
    SINTER_STANDARD(asin, 8),
    SINTER_STANDARD(acos, 8),
    SINTER_STANDARD(atan, 20),
    SINTER_STANDARD(asinh, 8),
    SINTER_STANDARD(acosh, 8),
    SINTER_STANDARD(atanh, 20),
    SINTER_SUBJECT("div", 4, z / w, z / w, modulus, unchanged),
    SINTER_FORMULA(reciprocal, 4, kOne / z, modulus),
    SINTER_FORMULA(rsqrt, 5, kOne / std::sqrt(z), modulus),
    SINTER_SUBJECT("pow(z, -2)", 6, pow(z, -2), kOne / (z * z), modulus),
    SINTER_FORMULA(expm1, 8, exact_expm1(z), modulus),
    SINTER_STANDARD(log, 8, modulus),
    SINTER_FORMULA(log2, 8, std::log(z) / kLn2, modulus),
    SINTER_FORMULA(log10, 8, std::log(z) / kLn10, modulus),
    SINTER_FORMULA(log1p, 12, exact_log1p(z), modulus),
    SINTER_FORMULA(exp2, 5, std::exp(z* kLn2), of_exp2),
    SINTER_SUBJECT("pow", 8, pow(z, w), exact_pow(z, w), of_pow, exponent_for),
    SINTER_FORMULA(sigmoid, 8, logistic(1, z), of_logistic),
    SINTER_FORMULA(silu, 8, logistic(z, z), of_logistic),
};

}  // namespace

std::span<const ComplexSubject> complex_subjects() { return kSubjects; }

}  // namespace sinter::ulp
