// Matrix products through OpenBLAS, which is loaded when the first one is asked for.
#pragma once

#include <cstdint>
#include <sinter/dtype.hpp>

namespace sinter::blas {

/// BLAS counts sizes and strides in `int`.
inline constexpr int64_t kMaxCount = INT32_MAX;

struct Matrix {
  int64_t rows, columns, row_stride, column_stride;

  Matrix transposed() const { return {columns, rows, column_stride, row_stride}; }
};

/// Whether BLAS can read it where it is: by rows or by columns, and with counts that fit.
bool can_read(const Matrix& matrix);

/// The left and right factor, and the result, which is stored by rows. None is empty.
struct Product {
  DType dtype;  ///< Float32, Float64, Complex64 or Complex128
  Matrix a, b;
  int64_t result_row_stride;
};

/// Loads the library if that has not been tried yet. The rest needs this to hold.
bool available();

void multiply(const Product& product, const void* a, const void* b, void* result);

/// While it lives, BLAS works on the calling thread alone. Its own pool would ignore our limits on
/// threads, and would spin against ours after each call.
class OnCallingThread {
 public:
  OnCallingThread();
  ~OnCallingThread();
  OnCallingThread(const OnCallingThread&) = delete;
  OnCallingThread& operator=(const OnCallingThread&) = delete;

 private:
  int previous_;
};

}  // namespace sinter::blas
