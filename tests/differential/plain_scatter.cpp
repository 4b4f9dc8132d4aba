#include "differential/plain_scatter.hpp"

#include <cmath>
#include <complex>
#include <vector>

#include "rules/promotion.hpp"

namespace sinter::test {
namespace {

// A NaN wins, and -0 is below +0.
template <class T>
T extreme(T a, T b, bool largest) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(a) || std::isnan(b)) return a + b;
    if (a == b) return std::signbit(a) == largest ? b : a;
  }
  return (a < b) == largest ? b : a;
}

template <class T>
T combined(Reduction reduce, T a, T b) {
  if (reduce == Reduction::Amax || reduce == Reduction::Amin)
    return extreme(a, b, reduce == Reduction::Amax);
  using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  const auto left = static_cast<Wrapping>(a), right = static_cast<Wrapping>(b);
  return static_cast<T>(reduce == Reduction::Prod ? left * right : left + right);
}

template <class T>
std::complex<T> combined(Reduction reduce, std::complex<T> a, std::complex<T> b) {
  if (reduce != Reduction::Prod) return a + b;
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

struct Loop {
  std::vector<int64_t> places;
  std::optional<Reduction> reduce;
  bool include_self;

  template <class T>
  Tensor run(const Tensor& base, const Tensor& given) const {
    std::vector<T> elements = base.to_vector<T>();
    const std::vector<T> values = given.to_vector<T>();
    const bool is_extreme = reduce == Reduction::Amax || reduce == Reduction::Amin;
    for (size_t n = 0; !include_self && n < places.size(); ++n)
      elements.at(places[n]) = is_extreme ? values[n] : T(reduce == Reduction::Prod);
    for (size_t n = 0; n < places.size(); ++n) {
      T& element = elements.at(places[n]);
      element = reduce ? combined(*reduce, element, values[n]) : values[n];
    }
    return tensor(elements).view(base.sizes());
  }

  // A half type stays Float32.
  Tensor totals(const Tensor& base, const Tensor& values) const {
    switch (const DType dtype = rules::widened_dtype(base.dtype())) {
      case DType::Float32: return run<float>(base, values);
      case DType::Float64: return run<double>(base, values);
      case DType::Complex64: return run<std::complex<float>>(base, values);
      case DType::Complex128: return run<std::complex<double>>(base, values);
      case DType::UInt64: return run<uint64_t>(base, values);
      default: return run<int64_t>(base, values).to(dtype).eval();
    }
  }
};

}  // namespace

Tensor places_in(const Tensor& base) { return arange(base.numel()).view(base.sizes()).eval(); }

Tensor places_under(const Tensor& base, const Tensor& mask) {
  const std::vector<bool> flags = mask.expand(base.sizes()).to_vector<bool>();
  std::vector<int64_t> places;
  for (int64_t place = 0; place < std::ssize(flags); ++place)
    if (flags[place]) places.push_back(place);
  return tensor(places);
}

Tensor plain_scatter(const Tensor& base, const Tensor& places, const TensorOrScalar& values,
                     std::optional<Reduction> reduce, bool include_self) {
  const DType dtype = base.dtype();
  const Loop loop{places.to_vector<int64_t>(), reduce, include_self};
  const Tensor terms = empty(places.sizes(), dtype).copy_(values);
  const Tensor totals = loop.totals(base, terms);
  if (reduce != Reduction::Mean) return totals.to(dtype);
  const Loop counting{loop.places, Reduction::Sum, true};
  const Tensor counts = counting.totals(
      full(base.sizes(), include_self, rules::real_dtype(totals.dtype())), ones(places.sizes()));
  const Tensor divisors = where(counts == 0, 1, counts).eval();
  if (rules::is_integral(dtype)) return floor_divide(totals, divisors);
  return (totals / divisors).eval().to(dtype);
}

}  // namespace sinter::test
