// Short inputs, repeated until they reach both a kernel's vector body and its tail.
#pragma once

#include <cmath>
#include <complex>
#include <initializer_list>
#include <vector>

#include "support/backends.hpp"

namespace sinter::test {

inline constexpr int kRepeats = 67;
inline constexpr double kInf = INFINITY, kNaN = NAN;

template <class T>
Tensor tiled_as(DType dtype, std::initializer_list<T> values) {
  std::vector<T> all;
  for (int i = 0; i < kRepeats; ++i) all.insert(all.end(), values);
  return tensor(all, dtype).eval();
}

inline Tensor floats(std::initializer_list<double> values, DType dtype = DType::Float32) {
  return tiled_as(dtype, values);
}
inline Tensor ints(std::initializer_list<int64_t> values, DType dtype = DType::Int32) {
  return tiled_as(dtype, values);
}

inline bool same(int64_t a, int64_t b, double /*tolerance*/) { return a == b; }
inline bool same(double a, double b, double tolerance) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) && std::isnan(b);
  if (a == b) return tolerance > 0 || std::signbit(a) == std::signbit(b);
  return std::isfinite(b) && std::abs(a - b) <= tolerance * std::abs(b);
}

template <class T>
::testing::AssertionResult repeats(const Tensor& got, const Tensor& want, double tolerance) {
  const std::vector<T> actual = got.to_vector<T>(), expected = want.to_vector<T>();
  for (size_t i = 0; i < actual.size(); ++i)
    if (!same(actual[i], expected[i], tolerance))
      return ::testing::AssertionFailure()
             << "element " << i << " is " << actual[i] << ", not " << expected[i];
  return ::testing::AssertionSuccess();
}

/// Whether two real tensors have the same dtype, sizes and elements. With no relative `tolerance`,
/// that includes the signs of zeros.
inline ::testing::AssertionResult matches(const Tensor& got, const Tensor& want,
                                          double tolerance = 0) {
  if (got.dtype() != want.dtype() || got.sizes() != want.sizes())
    return ::testing::AssertionFailure()
           << "it is " << got.dtype() << got.sizes() << ", not " << want.dtype() << want.sizes();
  return is_floating_point(got.dtype()) ? repeats<double>(got, want, tolerance)
                                        : repeats<int64_t>(got, want, 0);
}

}  // namespace sinter::test

#define EXPECT_MATCH(...) EXPECT_TRUE(::sinter::test::matches(__VA_ARGS__))
