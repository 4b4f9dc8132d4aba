#include "product/blas/product.hpp"

namespace sinter::blas {
namespace {

using product::Dim;
using product::Dims;
using product::Side;

// The values of CBLAS's enumerations.
constexpr int kRowMajor = 101, kAsItIs = 111, kTransposed = 112;
// BLAS counts sizes and strides in `int`.
constexpr int64_t kMaxCount = INT32_MAX;

// A matrix as BLAS is told of it. The stride of a size of 1 means nothing, but BLAS checks it.
struct Matrix {
  Matrix(const Dims& rows, const Dims& columns, Side side) {
    const auto lies_along = [&](const Dims& inner, const Dims& outer) {
      stride = outer.count() == 1 ? inner.count() : outer.inner().*side;
      return inner.is_contiguous(side) && outer.is_even(side) && stride >= inner.count() &&
             stride <= kMaxCount && outer.count() <= kMaxCount;
    };
    form = lies_along(columns, rows) ? kAsItIs : lies_along(rows, columns) ? kTransposed : 0;
  }

  int form = 0;  ///< or 0 if BLAS cannot read it
  int64_t stride = 0;
};

}  // namespace

bool can_multiply(DType dtype, const product::Matrices& m) {
  return is_floating_point(dtype) && m.left.dtype == dtype && m.right.dtype == dtype &&
         Matrix(m.rows, m.terms, &Dim::left).form && Matrix(m.terms, m.columns, &Dim::right).form &&
         Matrix(m.rows, m.columns, &Dim::out).form;
}

void Blocks::multiply(const product::Places& places, product::Range rows, product::Range columns,
                      product::Range terms) const {
  const product::Matrices& m = matrices_;
  const int64_t bytes = element_size(dtype_);
  const Dim row = m.rows.inner(), column = m.columns.inner();
  struct Operand {
    Matrix matrix;
    const char* first;
    int64_t length;
  };
  Operand a{{m.rows, m.terms, &Dim::left}, places.left + rows.first * row.left * bytes, rows.count};
  Operand b{{m.terms, m.columns, &Dim::right},
            places.right + columns.first * column.right * bytes,
            columns.count};
  const Matrix out(m.rows, m.columns, &Dim::out);
  if (out.form == kTransposed) {
    std::swap(a, b);
    for (int* form : {&a.matrix.form, &b.matrix.form}) *form = kAsItIs + kTransposed - *form;
  }
  const auto call = [&](auto gemm) {
    gemm(kRowMajor, a.matrix.form, b.matrix.form, static_cast<int>(a.length),
         static_cast<int>(b.length), static_cast<int>(terms.count), 1, a.first,
         static_cast<int>(a.matrix.stride), b.first, static_cast<int>(b.matrix.stride), 0,
         places.out + (rows.first * row.out + columns.first * column.out) * bytes,
         static_cast<int>(out.stride));
  };
  dtype_ == DType::Float32 ? call(turn_.library().sgemm) : call(turn_.library().dgemm);
}

}  // namespace sinter::blas
