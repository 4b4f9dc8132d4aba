#include "nn/filters.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sinter/elementwise.hpp>
#include <sinter/factories.hpp>

#include "support/integers.hpp"

namespace sinter::nn {
namespace {

constexpr double kAntialiasedCubicSlope = -0.5;

double triangle(double distance) { return std::max(1 - std::abs(distance), 0.0); }

double keys(double signed_distance, double slope) {
  const double distance = std::abs(signed_distance);
  if (distance >= 2) return 0;
  return distance < 1 ? near_cubic(distance, slope) : far_cubic(distance, slope);
}

// Where the new elements lie among the old ones.
class Ruler {
 public:
  explicit Ruler(const Resizing& resizing) : resizing_(resizing) {
    const int64_t steps = resizing.to - resizing.align_corners;
    if (resizing.factor > 0 && !resizing.align_corners)
      step_ = rounded(1 / resizing.factor);
    else if (steps > 0)
      step_ = rounded(static_cast<double>(resizing.from - resizing.align_corners) /
                      static_cast<double>(steps));
  }

  double rounded(double x) const { return resizing_.is_precise ? x : static_cast<float>(x); }
  double step() const { return step_; }

  /// From the start of the first old element, to `share` of the way through a new one.
  double edge(int64_t element, double share) const {
    return rounded(step_ * (static_cast<double>(element) + share));
  }
  /// From the middle of the first old element, to that of a new one.
  double middle(int64_t element) const {
    if (resizing_.align_corners) return edge(element, 0);
    return rounded(step_ * (static_cast<double>(element) + 0.5) - 0.5);
  }
  int64_t inside(int64_t place) const { return std::clamp<int64_t>(place, 0, resizing_.from - 1); }

 private:
  Resizing resizing_;
  double step_ = 0;
};

// Converted here, or a kernel would do it again for each row.
template <class T, class Given>
Tensor table_of(const std::vector<Given>& values, const IntList& sizes) {
  Tensor table = empty(sizes, dtype_of<T>);
  table.write<T>([&](T* first) {
    std::ranges::transform(values, first, [](Given value) { return static_cast<T>(value); });
  });
  return table;
}

Tensor table_of(const std::vector<double>& values, const IntList& sizes, DType dtype) {
  if (dtype == DType::Float32) return table_of<float>(values, sizes);
  return dtype == DType::Int32 ? table_of<int32_t>(values, sizes) : table_of<double>(values, sizes);
}

int64_t floored(double x) { return static_cast<int64_t>(std::floor(x)); }

}  // namespace

Filter::Filter(int64_t taps, int64_t length)
    : taps_(taps), length_(length), places_(taps * length), weights_(taps * length) {}

void Filter::set(int64_t tap, int64_t element, int64_t place, double weight) {
  places_[tap * length_ + element] = place;
  weights_[tap * length_ + element] = weight;
}

Filter Filter::nearest(const Resizing& resizing, bool exact) {
  const Ruler ruler(resizing);
  Filter filter(1, resizing.to);
  for (int64_t i = 0; i < resizing.to; ++i)
    filter.places_[i] = ruler.inside(floored(static_cast<float>(ruler.edge(i, exact ? 0.5 : 0))));
  filter.weights_.clear();
  return filter;
}

Filter Filter::linear(const Resizing& resizing) {
  const Ruler ruler(resizing);
  Filter filter(2, resizing.to);
  for (int64_t i = 0; i < resizing.to; ++i) {
    const double middle = std::max(ruler.middle(i), 0.0);
    const int64_t first = ruler.inside(floored(middle));
    const double share = std::min(middle - static_cast<double>(first), 1.0);
    filter.set(0, i, first, 1 - share);
    filter.set(1, i, resizing.from == resizing.to ? first : ruler.inside(first + 1), share);
  }
  return filter;
}

Filter Filter::cubic(const Resizing& resizing) {
  const Ruler ruler(resizing);
  Filter filter(4, resizing.to);
  for (int64_t i = 0; i < resizing.to; ++i) {
    const double middle = ruler.middle(i);
    for (int64_t tap = 0, place = floored(middle) - 1; tap < 4; ++tap, ++place)
      filter.set(tap, i, ruler.inside(place),
                 keys(middle - static_cast<double>(place), kCubicSlope));
  }
  return filter;
}

Filter Filter::antialiased(const Resizing& resizing, bool cubic) {
  const Ruler ruler(resizing);
  const double width = std::max(ruler.step(), 1.0), reach = cubic ? 2 * width : width;
  Filter filter(std::min(floored(2 * reach) + 1, resizing.from), resizing.to);
  filter.is_ragged_ = true;
  for (int64_t i = 0; i < resizing.to; ++i) {
    const double middle = ruler.edge(i, 0.5);
    const int64_t first = std::max<int64_t>(floored(middle - reach + 0.5), 0);
    const auto weight_of = [&](int64_t place) {
      const double distance = (static_cast<double>(place) + 0.5 - middle) / width;
      if (place >= resizing.from) return 0.0;
      return cubic ? keys(distance, kAntialiasedCubicSlope) : triangle(distance);
    };
    double total = 0;
    for (int64_t tap = 0; tap < filter.taps_; ++tap) total += weight_of(first + tap);
    for (int64_t tap = 0; tap < filter.taps_; ++tap)
      filter.set(tap, i, ruler.inside(first + tap),
                 total == 0 ? 0 : weight_of(first + tap) / total);
  }
  return filter;
}

Filter Filter::area(const Resizing& resizing) {
  const int64_t from = resizing.from, to = resizing.to;
  // A part starts at a multiple of the greatest common divisor, in units of 1 / `to` elements.
  Filter filter(ceil_div(to - std::gcd(from, to) + from, to), to);
  filter.is_ragged_ = true;
  for (int64_t i = 0, first = 0, rest = 0; i < to; ++i) {
    const int64_t count = ceil_div(rest + from, to);
    for (int64_t tap = 0; tap < filter.taps_; ++tap)
      filter.set(tap, i, first + std::min(tap, count - 1), tap < count);
    first += (rest + from) / to;
    rest = (rest + from) % to;
  }
  return filter;
}

// Taps that meet at an edge become one before they are rounded.
int Filter::to_fixed_point() {
  constexpr int kMostBits = 22;  // a sum of bytes then fits 32 bits
  double largest = 0;
  for (size_t i = 0; i < weights_.size(); ++i) {
    if (const size_t row = length_; i >= row && places_[i] == places_[i - row])
      weights_[i] += std::exchange(weights_[i - row], 0);
    largest = std::max(largest, weights_[i]);
  }
  int bits = 0;
  while (bits < kMostBits && std::round(std::ldexp(largest, bits + 1)) <= INT16_MAX) ++bits;
  for (double& weight : weights_) weight = std::round(std::ldexp(weight, bits));
  is_ragged_ = false;
  return bits;
}

Taps Filter::taps(size_t dim, size_t rank, DType dtype, size_t later) const {
  IntList sizes = IntList::filled(1 + later + rank, 1);
  sizes[0] = taps_;
  sizes[1 + later + dim] = length_;
  Taps result{dim, table_of<int64_t>(places_, sizes)};
  if (!weights_.empty()) result.weights = table_of(weights_, sizes, dtype);
  if (is_ragged_) result.present = result.weights != 0;
  return result;
}

}  // namespace sinter::nn
