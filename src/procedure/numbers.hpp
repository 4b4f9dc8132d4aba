// Tables of Float32 or Float64 numbers, and the roots of unity that fill them.
#pragma once

#include <complex>
#include <cstdint>
#include <sinter/dtype.hpp>

namespace sinter::procedure {

/// exp(-2 pi i `turn` / `whole`), for `turn` from 0 up to `whole`. It has the same bits everywhere,
/// and is exact at the quarters.
std::complex<double> root_of_unity(int64_t turn, int64_t whole);

/// Real numbers in memory, whose dtype is known only when the program runs.
class Numbers {
 public:
  Numbers(DType real, void* first) : is_single_(real == DType::Float32), first_(first) {}

  double operator[](int64_t i) const {
    return is_single_ ? static_cast<float*>(first_)[i] : static_cast<double*>(first_)[i];
  }
  void set(int64_t i, double x) const {
    if (is_single_)
      static_cast<float*>(first_)[i] = static_cast<float>(x);
    else
      static_cast<double*>(first_)[i] = x;
  }
  /// `i` counts complex numbers.
  void set_complex(int64_t i, std::complex<double> z) const {
    set(2 * i, z.real());
    set(2 * i + 1, z.imag());
  }

 private:
  bool is_single_;
  void* first_;
};

}  // namespace sinter::procedure
