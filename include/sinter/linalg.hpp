// Linear algebra, in namespace sinter::linalg. sinter.hpp does not include it.
//
// The matrices are the last two dimensions, and the others are a batch. Results are lazy, so a
// matrix that does not suit is a ValueError when the result is evaluated. `solve`, `inv`, `det`,
// `slogdet` and `cholesky` of matrices up to 8 x 8 have the same bits everywhere. Larger ones, and
// the other decompositions, need LAPACK.
#pragma once

#include <cstdint>
#include <optional>

#include "sinter.hpp"

namespace sinter::linalg {

// Equations.

/// The `x` with `a x = b`, or with `x a = b` if not `left`. `b` holds vectors if it has one
/// dimension, or the sizes of `a` without the last. The batches broadcast.
SINTER_API Tensor solve(TensorArg a, TensorArg b, bool left = true);
/// The same for one triangle of `a`. With `unitriangular`, the diagonal is taken to be 1.
SINTER_API Tensor solve_triangular(TensorArg a, TensorArg b, bool upper, bool left = true,
                                   bool unitriangular = false);
SINTER_API Tensor inv(TensorArg a);

SINTER_API Tensor det(TensorArg a);
struct SignAndLog {
  Tensor sign, logabsdet;
};
/// The determinant as `sign * exp(logabsdet)`, which does not overflow.
SINTER_API SignAndLog slogdet(TensorArg a);

/// Which of the results of `lstsq` are filled; the others are empty. Gelsy gives the rank. Gels
/// gives the residuals of a tall matrix. Gelsd and Gelss give all, and evaluate the rank, since
/// they have residuals only if that is full.
enum class Driver { Gels, Gelsy, Gelsd, Gelss };
struct LeastSquares {
  Tensor solution, residuals, rank, singular_values;
};
/// The shortest `x` that makes `a x - b` least. Singular values up to `rcond` times the largest
/// count as 0; by default, `rcond` is the dtype's epsilon times the longer side.
SINTER_API LeastSquares lstsq(TensorArg a, TensorArg b, std::optional<double> rcond = {},
                              Driver driver = Driver::Gelsy);

// Decompositions.

/// The lower triangular `L` with `L L^H = a`, or `L^H` if `upper`. It reads that triangle of `a`.
SINTER_API Tensor cholesky(TensorArg a, bool upper = false);

struct LuFactors {
  Tensor LU;      ///< U, and below it L, whose diagonal is 1
  Tensor pivots;  ///< Int32: the row, counted from 1, that each one changed places with in turn
};
SINTER_API LuFactors lu_factor(TensorArg a);
/// `solve` with the factors of `a`; with `adjoint`, for its conjugate transpose.
SINTER_API Tensor lu_solve(TensorArg lu, TensorArg pivots, TensorArg b, bool left = true,
                           bool adjoint = false);

/// Whether Q has as many columns as the shorter side, is square, or is left empty.
enum class QrMode { Reduced, Complete, R };
struct QrFactors {
  Tensor Q, R;
};
SINTER_API QrFactors qr(TensorArg a, QrMode mode = QrMode::Reduced);

struct SvdFactors {
  Tensor U, S, Vh;
};
/// `a = U diag(S) Vh`, with `S` descending. With `full_matrices`, `U` and `Vh` are square.
SINTER_API SvdFactors svd(TensorArg a, bool full_matrices = true);
SINTER_API Tensor svdvals(TensorArg a);

struct Eigenpairs {
  Tensor eigenvalues;
  Tensor eigenvectors;  ///< in the columns, each of length 1
};
/// The triangle that is read: the lower or the upper.
enum class Uplo { L, U };
/// Of a symmetric or Hermitian matrix. The eigenvalues are real, and ascend.
SINTER_API Eigenpairs eigh(TensorArg a, Uplo triangle = Uplo::L);
SINTER_API Tensor eigvalsh(TensorArg a, Uplo triangle = Uplo::L);
/// Of any square matrix. The results are complex, and in no order.
SINTER_API Eigenpairs eig(TensorArg a);
SINTER_API Tensor eigvals(TensorArg a);

// Rank. A singular value counts as 0 up to the larger of `atol` and `rtol` times the largest.
// `rtol` is by default the dtype's epsilon times the longer side, or 0 beside a positive `atol`.
// With `hermitian`, only the lower triangle is read.

/// A number, or a tensor with one for each matrix.
using Tolerance = std::optional<TensorOrScalar>;

SINTER_API Tensor matrix_rank(TensorArg a, Tolerance atol = {}, Tolerance rtol = {},
                              bool hermitian = false);
/// The pseudoinverse.
SINTER_API Tensor pinv(TensorArg a, Tolerance rtol = {});
SINTER_API Tensor pinv(TensorArg a, Tolerance atol, Tolerance rtol, bool hermitian = false);

// Norms. With a `dtype`, the input is first converted to that.

/// The root of the sum of squares, and the sum of the singular values.
enum class MatrixNorm { Fro, Nuc };

/// The same as `sinter::norm`.
SINTER_API Tensor vector_norm(TensorArg x, Scalar ord = 2, const IntList& dims = {},
                              bool keepdim = false, std::optional<DType> dtype = {});
SINTER_API Tensor matrix_norm(TensorArg a, MatrixNorm ord = MatrixNorm::Fro,
                              const IntList& dims = {-2, -1}, bool keepdim = false,
                              std::optional<DType> dtype = {});
/// The largest singular value for 2, the largest sum of a column's sizes for 1, and of a row's for
/// infinity. Their negatives give the smallest.
SINTER_API Tensor matrix_norm(TensorArg a, Scalar ord, const IntList& dims = {-2, -1},
                              bool keepdim = false, std::optional<DType> dtype = {});
/// `matrix_norm` over two dimensions if there is an `ord`, and else `vector_norm`.
SINTER_API Tensor norm(TensorArg x, std::optional<Scalar> ord = {}, const IntList& dims = {},
                       bool keepdim = false, std::optional<DType> dtype = {});
template <std::same_as<MatrixNorm> Order>
Tensor norm(TensorArg a, Order ord, const IntList& dims = {}, bool keepdim = false,
            std::optional<DType> dtype = {}) {
  const bool is_matrix = dims.empty() && a->dim() == 2;
  return matrix_norm(std::move(a), ord, is_matrix ? IntList(0, 1) : dims, keepdim, dtype);
}

// Products and parts. These take integers too, and need no LAPACK but to invert a large matrix.

using sinter::matmul;
using sinter::outer;
using sinter::tensordot;

/// A negative power is that of the inverse.
SINTER_API Tensor matrix_power(TensorArg a, int64_t n);
/// The sum of `conj(a) * b` along `dim`. The two broadcast.
SINTER_API Tensor vecdot(TensorArg a, TensorArg b, int64_t dim = -1);
/// The cross product of vectors of 3 elements along `dim`. The two broadcast.
SINTER_API Tensor cross(TensorArg a, TensorArg b, int64_t dim = -1);
SINTER_API View diagonal(TensorArg a, int64_t offset = 0, int64_t rows = -2, int64_t columns = -1);
/// The sum of a diagonal of each matrix.
SINTER_API Tensor trace(TensorArg a, int64_t offset = 0, std::optional<DType> dtype = {});
/// The same as `a.mT()`.
SINTER_API View matrix_transpose(TensorArg a);

}  // namespace sinter::linalg
