// Made-up weights, so that no model has to be downloaded. weights.py gives the same bits.
#pragma once

#include <cmath>
#include <cstdint>
#include <sinter/sinter.hpp>

namespace example {

/// Each call gives new values. They are in memory, as if they had been read from a file.
class Weights {
 public:
  /// From `center - spread` to `center + spread`.
  sinter::Tensor uniform(const sinter::IntList& sizes, double spread, double center = 0) {
    constexpr int64_t kPrime = 2'147'483'647;
    int64_t count = 1;
    for (const int64_t size : sizes) count *= size;
    const sinter::Tensor place = sinter::arange(drawn_, drawn_ + count);
    drawn_ += count;
    const auto hash = square(square(place * 48'271 % kPrime) % kPrime + place) % kPrime;
    return ((hash % 4096 - 2047.5) / 2048 * spread + center).view(sizes).eval();
  }

  /// A matrix or a filter that keeps the variance of its input. The outputs come first.
  sinter::Tensor filter(const sinter::IntList& sizes) {
    double inputs = 1;
    for (size_t dim = 1; dim < sizes.size(); ++dim) inputs *= static_cast<double>(sizes[dim]);
    return uniform(sizes, std::sqrt(3 / inputs));
  }

  sinter::Tensor gains(int64_t count) { return uniform(count, 0.25, 1); }

 private:
  int64_t drawn_ = 0;
};

}  // namespace example
