#pragma once

#include <cstdint>

#include "dtype.hpp"

namespace sinter {

/// A C++ number as PyTorch sees a Python one: a value and a category, but no width.
class Scalar {
 public:
  enum class Kind : uint8_t { Bool, Integer, Unsigned, Floating, Complex };

  constexpr Scalar() : Scalar(0) {}

  template <std::integral T>
  constexpr Scalar(T n) : integer_(static_cast<int64_t>(n)), kind_(Kind::Integer) {
    if constexpr (std::same_as<T, bool>)
      kind_ = Kind::Bool;
    else if (std::is_unsigned_v<T> && integer_ < 0)
      kind_ = Kind::Unsigned;
  }

  template <std::floating_point T>
  constexpr Scalar(T x) : real_(static_cast<double>(x)), kind_(Kind::Floating) {}

  template <detail::ComplexNumber T>
  constexpr Scalar(const T& z)
      : real_(static_cast<double>(z.real())),
        imag_(static_cast<double>(z.imag())),
        kind_(Kind::Complex) {}

  /// `Unsigned` is only for integers above the range of Int64.
  constexpr Kind kind() const { return kind_; }
  /// Whether it is a bool or an integer.
  constexpr bool is_integral() const { return kind_ <= Kind::Unsigned; }

  /// The value of a bool or an integer, modulo 2^64.
  constexpr int64_t integer() const { return integer_; }
  constexpr double real() const {
    if (kind_ == Kind::Unsigned) return static_cast<double>(static_cast<uint64_t>(integer_));
    return is_integral() ? static_cast<double>(integer_) : real_;
  }
  constexpr double imag() const { return imag_; }

 private:
  union {
    int64_t integer_;
    double real_;
  };
  double imag_ = 0;
  Kind kind_;
};

/// What `var` and its relatives take from the count of elements: any number.
struct Correction {
  template <std::convertible_to<Scalar> T>
    requires(!std::same_as<T, bool>)
  constexpr Correction(const T& number) : value(Scalar(number).real()) {}
  template <std::same_as<bool> T>
  [[deprecated("this bool is the correction, not keepdim: write stddev(x, dims, 1, keepdim)")]]
  constexpr Correction(T unbiased)
      : value(unbiased) {}
  constexpr Correction() = default;

  double value = 0;
};

}  // namespace sinter
