#include "ulp/samples.hpp"

#include <bit>
#include <cmath>
#include <numbers>
#include <random>

#include "math/floats.hpp"

namespace sinter::ulp {
namespace {

using kernel::Function;

template <class T>
class Sampler {
 public:
  explicit Sampler(uint64_t seed) : bits_(seed) {}

  T any() {
    const double size = any_size();
    return size * sign();
  }

  /// A second argument, which mostly keeps the result from being trivial.
  T partner(Function function, T first) {
    if (bits_() % 4 == 0) return any();
    const double side = sign();
    if (function != Function::pow) return side * first * scattered(-30, 4);
    // Errors grow with the size of the result's exponent.
    int exponent = 0;
    const double fraction = std::frexp(std::fabs(first), &exponent);
    const double rough_log2 = exponent + (fraction - 1) * (8 - 4 * fraction) / 3;
    const double power = side * between(0, 1.2 * F::kBias) / rough_log2;
    return first < 0 ? std::trunc(power) : power;
  }

  std::complex<T> any_complex() {
    const T first = any();
    std::complex<T> z(first, partner(Function::hypot, first));
    switch (bits_() % 8) {
      case 0:
      case 1:
      case 2: z.imag(any()); break;
      case 3:  // near the unit circle
        z.real(between(-1, 1));
        z.imag(near(std::sqrt(1 - z.real() * z.real())));
        z *= sign();
        break;
      case 4:  // a power of e that overflows, and a sine that may bring it back
        z.real(between(0.6, 1.6) * F::kBias);
        z.imag(scattered(-F::kBias - F::kFractionBits, 2));
        z *= sign();
        break;
      case 5:  // both parts at one end of the range
        z.real(between(-1, 1));
        z.imag(between(-1, 1));
        z *= bits_() % 2 == 0 ? F::kLargest : F::kSmallestNormal * scattered(-22, 2);
        break;
      default: break;
    }
    return bits_() % 2 == 0 ? z : std::complex<T>(z.imag(), z.real());
  }

 private:
  using F = math::Format<T>;

  double any_size() {
    switch (bits_() % 10) {
      case 0:
      case 1: return std::bit_cast<T>(static_cast<typename F::Unsigned>(bits_()));
      case 2: return between(0, 1);
      case 3: return between(0, 4);
      case 4: return between(0, 30);
      case 5: return between(0, 1.2 * F::kBias);  // past the range of exp2
      case 6: return scattered(-12, 4);
      case 7: return scattered(0, 45);
      case 8: return near(std::floor(scattered(0, 6)) / 2);
      default: return near(std::floor(scattered(0, 22)) * std::numbers::pi / 2);
    }
  }

  double sign() { return bits_() % 2 == 0 ? 1 : -1; }
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(bits_()) * 0x1p-64;
  }
  /// About as often in each binade from 2^low to 2^high.
  double scattered(int low, int high) {
    const int exponent = low + static_cast<int>(bits_() % (high - low));
    return std::ldexp(between(1, 2), exponent);
  }
  double near(double x) {
    const double side = sign();
    return x + x * side * scattered(-F::kFractionBits - 3, -2);
  }

  std::mt19937_64 bits_;
};

}  // namespace

template <class T>
std::vector<T> special_values() {
  using F = math::Format<T>;
  const T least = std::numeric_limits<T>::denorm_min();
  std::vector<T> sizes = {0, least, 3 * least, F::kLargest, F::kInfinity, F::kNan, 1.5, 2.5, 3, 10};
  for (const T edge : {F::kSmallestNormal, T(0.5), T(1), T(2), F::kAllWhole, 2 * F::kAllWhole,
                       std::sqrt(F::kSmallestNormal), std::sqrt(F::kLargest), std::log(least),
                       std::log(F::kLargest), std::acosh(F::kLargest), T(F::kBias + 1)}) {
    sizes.insert(sizes.end(), {std::nextafter(edge, T(0)), edge, std::nextafter(edge, 2 * edge)});
  }
  // The closest that a value of the type comes to a multiple of pi/2.
  sizes.push_back(sizeof(T) == 4 ? 0x1.f37c8ap+95 : 0x1.6ac5b262ca1ffp+849);

  std::vector<T> values;
  for (const T size : sizes) values.insert(values.end(), {size, -size});
  return values;
}

template <class T>
Arguments<T> special_arguments(const Subject& subject) {
  const std::vector<T> values = special_values<T>();
  Arguments<T> arguments;
  for (const T a : values) {
    for (const T b : subject.arity == 2 ? values : std::vector<T>{0}) arguments.add(a, b);
  }
  return arguments;
}

template <class T>
Arguments<T> random_arguments(const Subject& subject, int64_t count, uint64_t seed) {
  Sampler<T> sampler(seed);
  Arguments<T> arguments;
  for (int64_t i = 0; i < count; ++i) {
    const T a = sampler.any();
    arguments.add(a, subject.arity == 2 ? sampler.partner(subject.function, a) : 0);
  }
  return arguments;
}

template <class T>
std::vector<std::complex<T>> special_complex_values() {
  const std::vector<T> parts = special_values<T>();
  std::vector<std::complex<T>> values;
  for (const T re : parts) {
    for (const T im : parts) values.emplace_back(re, im);
  }
  return values;
}

template <class T>
std::vector<std::complex<T>> random_complex_values(int64_t count, uint64_t seed) {
  Sampler<T> sampler(seed);
  std::vector<std::complex<T>> values(count);
  for (std::complex<T>& z : values) z = sampler.any_complex();
  return values;
}

Arguments<float> floats_from(uint32_t first, uint32_t step, int64_t count) {
  Arguments<float> arguments;
  for (uint32_t bits = first; count > 0; --count, bits += step) {
    arguments.add(std::bit_cast<float>(bits));
  }
  return arguments;
}

template std::vector<float> special_values();
template std::vector<double> special_values();
template Arguments<float> special_arguments(const Subject&);
template Arguments<double> special_arguments(const Subject&);
template Arguments<float> random_arguments(const Subject&, int64_t, uint64_t);
template Arguments<double> random_arguments(const Subject&, int64_t, uint64_t);
template std::vector<std::complex<float>> special_complex_values();
template std::vector<std::complex<double>> special_complex_values();
template std::vector<std::complex<float>> random_complex_values(int64_t, uint64_t);
template std::vector<std::complex<double>> random_complex_values(int64_t, uint64_t);

}  // namespace sinter::ulp
