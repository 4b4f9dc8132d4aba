#include "ulp/measure.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "math/floats.hpp"

namespace sinter::ulp {
namespace {

constexpr double kWrong = math::Format<double>::kInfinity;

// The exact result is `truth + rest`, in a type W that is wider than T.
template <class T, class W>
double error_of(const Subject& subject, T a, T result, W truth, W rest = 0) {
  using F = math::Format<T>;
  if (std::isnan(truth) || std::isnan(result)) {
    return std::isnan(truth) == std::isnan(result) ? 0 : kWrong;
  }
  if (result == 0 && std::signbit(result) != std::signbit(truth)) return kWrong;
  if (std::isinf(truth)) return result == truth ? 0 : kWrong;

  // Infinity stands for the next power of two, and for all beyond it.
  constexpr W kEnd = math::two_to<W>(F::kBias + 1);
  if (std::fabs(truth) >= kEnd) rest = 0;
  truth = std::clamp(truth, -kEnd, kEnd);
  const W difference = (std::clamp<W>(result, -kEnd, kEnd) - truth) - rest;

  // Among its negative zeros lgamma is a difference of larger numbers.
  const bool absolute = subject.function == kernel::Function::lgamma && a < -2;
  const W size = std::clamp<W>(std::fabs(truth), absolute ? 1 : F::kSmallestNormal, F::kLargest);
  return std::fabs(std::scalbn(difference, F::kFractionBits - std::ilogb(size)));
}

template <class T>
double rough_error(const Subject& subject, T a, T b, T result) {
  if constexpr (sizeof(T) == 4) {
    return error_of(subject, a, result, subject.in_double(a, b));
  } else {
    return error_of(subject, a, result, subject.in_long_double(a, b));
  }
}

template <class T>
double exact_error(const Subject& subject, T a, T b, T result) {
  constexpr int kBits = 128;
  MPFR_DECL_INIT(first, kBits);
  MPFR_DECL_INIT(second, kBits);
  MPFR_DECL_INIT(exact, kBits);
  mpfr_set_d(first, a, MPFR_RNDN);
  mpfr_set_d(second, b, MPFR_RNDN);
  subject.exact(exact, first, second);

  const long double truth = mpfr_get_ld(exact, MPFR_RNDZ);
  mpfr_set_ld(first, truth, MPFR_RNDN);
  mpfr_sub(exact, exact, first, MPFR_RNDN);
  return error_of(subject, a, result, truth, mpfr_get_ld(exact, MPFR_RNDN));
}

}  // namespace

template <class T>
Worst measure(const Subject& subject, const Arguments<T>& arguments, Worst so_far) {
  // Covers the C library's own error, which is a few places of a type with 11 or 29 more bits.
  constexpr double kMargin = sizeof(T) == 4 ? 1e-6 : 1e-2;
  const std::vector<T> results = evaluate(subject.function, arguments);
  for (size_t i = 0; i < results.size(); ++i) {
    const T a = arguments.a[i], b = arguments.b[i];
    const double rough = rough_error(subject, a, b, results[i]);
    if (rough == 0 || rough + kMargin < so_far.error) continue;
    const double error = exact_error(subject, a, b, results[i]);
    if (error > so_far.error) so_far = {error, a, b};
  }
  return so_far;
}

template Worst measure(const Subject&, const Arguments<float>&, Worst);
template Worst measure(const Subject&, const Arguments<double>&, Worst);

std::string to_text(const Subject& subject, const Worst& worst) {
  char text[80];
  const char* name = name_of(subject.function);
  if (subject.arity == 1) {
    std::snprintf(text, sizeof text, "%s(%a)", name, worst.a);
  } else {
    std::snprintf(text, sizeof text, "%s(%a, %a)", name, worst.a, worst.b);
  }
  return text;
}

}  // namespace sinter::ulp
