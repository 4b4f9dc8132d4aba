#include "tensor/blas/product.hpp"

namespace sinter::blas {
namespace {

// The values of CBLAS's enumerations.
constexpr int kRowMajor = 101, kAsItIs = 111, kTransposed = 112;

// The stride of a dimension of size 1 means nothing, but BLAS checks it all the same.
int64_t stride_of_rows(const Matrix& m) { return m.rows == 1 ? m.columns : m.row_stride; }

bool is_by_rows(const Matrix& m) {
  return (m.columns == 1 || m.column_stride == 1) && stride_of_rows(m) >= m.columns &&
         stride_of_rows(m) <= kMaxCount && m.rows <= kMaxCount;
}

// A matrix as BLAS is told of it: what lies in memory by rows, and whether that is its transpose.
struct Stored {
  explicit Stored(const Matrix& matrix) : form(is_by_rows(matrix) ? kAsItIs : kTransposed) {
    const Matrix by_rows = form == kAsItIs ? matrix : matrix.transposed();
    rows = static_cast<int>(by_rows.rows);
    columns = static_cast<int>(by_rows.columns);
    stride = static_cast<int>(stride_of_rows(by_rows));
  }

  int form, rows = 0, columns = 0, stride = 0;
};

template <class Factor>
void multiply_with(const Routines<Factor>& routines, Factor one, Factor zero,
                   const Product& product, const void* a, const void* b, void* result) {
  const auto times_column = [&](const Matrix& matrix, const void* first, const Matrix& column,
                                const void* vector, int64_t result_stride) {
    const Stored m(matrix);
    routines.gemv(kRowMajor, m.form, m.rows, m.columns, one, first, m.stride, vector,
                  static_cast<int>(stride_of_rows(column)), zero, result,
                  static_cast<int>(result_stride));
  };
  if (product.b.columns == 1)
    return times_column(product.a, a, product.b, b, product.result_row_stride);
  if (product.a.rows == 1)
    return times_column(product.b.transposed(), b, product.a.transposed(), a, 1);

  const Stored left(product.a), right(product.b);
  routines.gemm(kRowMajor, left.form, right.form, static_cast<int>(product.a.rows),
                static_cast<int>(product.b.columns), static_cast<int>(product.a.columns), one, a,
                left.stride, b, right.stride, zero, result,
                static_cast<int>(product.result_row_stride));
}

template <class Part>
void multiply_complex(const Routines<const void*>& routines, const Product& product, const void* a,
                      const void* b, void* result) {
  static constexpr Part kOne[] = {1, 0}, kZero[] = {0, 0};
  multiply_with<const void*>(routines, kOne, kZero, product, a, b, result);
}

}  // namespace

bool can_read(const Matrix& matrix) {
  return is_by_rows(matrix) || is_by_rows(matrix.transposed());
}

void multiply(const Turn& turn, const Product& product, const void* a, const void* b,
              void* result) {
  const Library& blas = turn.library();
  switch (product.dtype) {
    case DType::Float32: return multiply_with(blas.float32, 1.0F, 0.0F, product, a, b, result);
    case DType::Float64: return multiply_with(blas.float64, 1.0, 0.0, product, a, b, result);
    case DType::Complex64: return multiply_complex<float>(blas.complex64, product, a, b, result);
    default: return multiply_complex<double>(blas.complex128, product, a, b, result);
  }
}

}  // namespace sinter::blas
