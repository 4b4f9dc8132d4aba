#include "ulp/complex_measure.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "math/floats.hpp"

namespace sinter::ulp {
namespace {

using Wide = long double;
constexpr double kWrong = math::Format<double>::kInfinity;

bool is_finite(WideComplex z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }
bool is_infinite(WideComplex z) { return std::isinf(z.real()) || std::isinf(z.imag()); }

// In the ULP of `size`.
template <class T>
double error_of_part(T result, Wide truth, Wide size) {
  using F = math::Format<T>;
  if (std::isnan(truth) || std::isnan(result)) {
    return std::isnan(truth) == std::isnan(result) ? 0 : kWrong;
  }
  if (std::isinf(truth)) return result == truth ? 0 : kWrong;

  // Infinity stands for the next power of two, and for all beyond it.
  constexpr Wide kEnd = math::two_to<Wide>(F::kBias + 1);
  if (std::isinf(result)) truth = std::clamp(truth, -kEnd, kEnd);
  const Wide difference = std::clamp<Wide>(result, -kEnd, kEnd) - truth;
  size = std::clamp<Wide>(size, F::kSmallestNormal, std::numeric_limits<Wide>::max());
  return std::fabs(std::scalbn(difference, F::kFractionBits - std::ilogb(size)));
}

template <class T>
double own_error_of_part(T result, Wide truth) {
  if (result == 0 && std::signbit(result) != std::signbit(truth)) return kWrong;
  return error_of_part(result, truth, std::fabs(truth));
}

template <class T>
double error_of(const ComplexSubject& subject, WideComplex z, WideComplex w,
                std::complex<T> result) {
  const WideComplex truth = subject.exact(z, w);
  if (!subject.unit) {
    return std::max(own_error_of_part(result.real(), truth.real()),
                    own_error_of_part(result.imag(), truth.imag()));
  }
  // C99 asks no more of an infinity than one infinite part.
  if (is_infinite(truth)) return is_infinite(result) ? 0 : kWrong;
  if (!is_finite(truth)) return is_finite(result) || is_infinite(result) ? kWrong : 0;
  if (truth == Wide{0}) return result == T{0} ? 0 : kWrong;
  const Wide size = subject.unit(z, w, truth);
  return std::max(error_of_part(result.real(), truth.real(), size),
                  error_of_part(result.imag(), truth.imag(), size));
}

// sinter takes every NaN as positive, and the C library does not.
template <class T>
WideComplex widened(std::complex<T> z) {
  const auto part = [](T x) { return std::isnan(x) ? std::fabs(x) : x; };
  return {part(z.real()), part(z.imag())};
}

template <class T>
std::vector<std::complex<T>> partners(const ComplexSubject& subject,
                                      const std::vector<std::complex<T>>& values) {
  constexpr size_t kStride = 7919;  // a prime, so that every value of a grid gets its turn
  std::vector<std::complex<T>> result(values.size());
  for (size_t i = 0; subject.partner && i < values.size(); ++i) {
    result[i] = subject.partner(values[i], values[(i + 1) * kStride % values.size()]);
  }
  return result;
}

}  // namespace

template <class T>
ComplexWorst measure(const ComplexSubject& subject, const std::vector<std::complex<T>>& values,
                     ComplexWorst so_far) {
  const std::vector<std::complex<T>> seconds = partners(subject, values);
  const Tensor computed = subject.compute(tensor(values), tensor(seconds));
  const auto results = computed.to_vector<std::complex<T>>();
  for (size_t i = 0; i < values.size(); ++i) {
    const double error = error_of(subject, widened(values[i]), widened(seconds[i]), results[i]);
    if (error > so_far.error) so_far = {error, values[i], seconds[i]};
  }
  return so_far;
}

template ComplexWorst measure(const ComplexSubject&, const std::vector<std::complex<float>>&,
                              ComplexWorst);
template ComplexWorst measure(const ComplexSubject&, const std::vector<std::complex<double>>&,
                              ComplexWorst);

std::string to_text(const ComplexSubject& subject, const ComplexWorst& worst) {
  const auto pair = [](std::complex<double> z) {
    char text[80];
    std::snprintf(text, sizeof text, "(%a, %a)", z.real(), z.imag());
    return std::string(text);
  };
  return subject.name + (" of " + pair(worst.z)) + (subject.partner ? " and " + pair(worst.w) : "");
}

}  // namespace sinter::ulp
