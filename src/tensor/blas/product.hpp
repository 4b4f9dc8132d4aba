// Matrix products through OpenBLAS.
#pragma once

#include <cstdint>
#include <sinter/dtype.hpp>

#include "tensor/blas/turn.hpp"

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

/// Works on the calling thread alone.
void multiply(const Turn& turn, const Product& product, const void* a, const void* b, void* result);

}  // namespace sinter::blas
