// How each mode of resizing weighs the elements along one dimension.
#pragma once

#include <vector>

#include "nn/taps.hpp"

namespace sinter::nn {

/// From one length to another.
struct Resizing {
  int64_t from, to;
  bool align_corners = false;
  /// Whether places are worked out in Float64. Their rounding shows in the result.
  bool is_precise = false;
  double factor = 0;  ///< if positive, it stands for `to / from`, unless the corners are aligned
};

/// The taps of each new element, as a table with a row for each tap.
class Filter {
 public:
  /// Each of these is named after its Interpolation.
  static Filter nearest(const Resizing& resizing, bool exact);
  static Filter linear(const Resizing& resizing);
  static Filter cubic(const Resizing& resizing);
  static Filter antialiased(const Resizing& resizing, bool cubic);
  /// Each weight is 1.
  static Filter area(const Resizing& resizing);

  /// Turns the weights into integers of 16 bits, and returns how many of those are a fraction.
  int to_fixed_point();

  /// For dimension `dim` of a tensor that has `rank`, with weights of `dtype`, and before `later`
  /// others.
  Taps taps(size_t dim, size_t rank, DType dtype, size_t later = 0) const;

 private:
  Filter(int64_t taps, int64_t length);
  void set(int64_t tap, int64_t element, int64_t place, double weight);

  int64_t taps_, length_;
  std::vector<int64_t> places_;
  std::vector<double> weights_;
  bool is_ragged_ = false;  // a weight of 0 then stands for no tap
};

/// Keys' cubic kernel with the slope `a` at 1, for a `distance` up to 1 and from there up to 2.
template <class Value>
Value near_cubic(const Value& distance, double a) {
  return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
}
template <class Value>
Value far_cubic(const Value& distance, double a) {
  return (((distance - 5) * distance + 8) * distance - 4) * a;
}
inline constexpr double kCubicSlope = -0.75;

}  // namespace sinter::nn
