// The functions of sinter::linalg and sinter::fft.
#include "signature.hpp"

namespace conformance {
namespace {

void add_equations(Table& table) {
  FUNCTION(linalg, solve, 2, Tensor, Tensor, bool);
  FUNCTION(linalg, solve_triangular, 3, Tensor, Tensor, bool, bool, bool);
  NAMED("linalg.lu_solve", linalg::lu_solve, 3, Tensor, Tensor, Tensor, bool, bool);
  FUNCTION(linalg, inv, 1, Tensor);
  FUNCTION(linalg, det, 1, Tensor);
  FUNCTION(linalg, slogdet, 1, Tensor);
  FUNCTION(linalg, lstsq, 2, Tensor, Tensor, optional<double>, linalg::Driver);
  FUNCTION(linalg, matrix_power, 2, Tensor, int64_t);
}

void add_decompositions(Table& table) {
  using Tolerance = optional<Operand>;
  FUNCTION(linalg, cholesky, 1, Tensor, bool);
  FUNCTION(linalg, lu_factor, 1, Tensor);
  FUNCTION(linalg, qr, 1, Tensor, linalg::QrMode);
  NAMED("linalg.svd", linalg::svd, 1, Tensor, bool);
  FUNCTION(linalg, svdvals, 1, Tensor);
  FUNCTION(linalg, eigh, 1, Tensor, linalg::Uplo);
  FUNCTION(linalg, eigvalsh, 1, Tensor, linalg::Uplo);
  FUNCTION(linalg, eig, 1, Tensor);
  FUNCTION(linalg, eigvals, 1, Tensor);
  FUNCTION(linalg, matrix_rank, 1, Tensor, Tolerance, Tolerance, bool);
  FUNCTION(linalg, pinv, 1, Tensor, Tolerance, Tolerance, bool);

  // PyTorch's schemas have a switch for pivoting, and `hermitian` after one tolerance.
  ADD("lu_factor", ([](Spelling, const Tensor& a, bool) { return linalg::lu_factor(a); }), 2,
      Tensor, bool);
  ADD("pinv", ([](Spelling, const Tensor& a, const Operand& rtol, bool hermitian) {
        return linalg::pinv(a, {}, rtol, hermitian);
      }),
      3, Tensor, Operand, bool);
  ADD("matrix_rank", ([](Spelling, const Tensor& a, const Operand& atol, bool hermitian) {
        return linalg::matrix_rank(a, atol, 0, hermitian);
      }),
      3, Tensor, Operand, bool);
}

void add_norms(Table& table) {
  using Type = optional<DType>;
  FUNCTION(linalg, vector_norm, 1, Tensor, Scalar, IntList, bool, Type);
  FUNCTION(linalg, matrix_norm, 1, Tensor, linalg::MatrixNorm, IntList, bool, Type);
  FUNCTION(linalg, matrix_norm, 2, Tensor, Scalar, IntList, bool, Type);
  NAMED("linalg.norm", linalg::norm, 2, Tensor, linalg::MatrixNorm, IntList, bool, Type);
  NAMED("linalg.norm", linalg::norm, 1, Tensor, optional<Scalar>, IntList, bool, Type);
  FUNCTION(linalg, vecdot, 2, Tensor, Tensor, int64_t);
  NAMED("linalg.cross", linalg::cross, 2, Tensor, Tensor, int64_t);
  NAMED("linalg.diagonal", linalg::diagonal, 1, Tensor, int64_t, int64_t, int64_t);
}

void add_transforms(Table& table) {
#define TRANSFORMS(name)                                          \
  FUNCTION(fft, name, 1, Tensor, Dim, int64_t, fft::Norm);        \
  FUNCTION(fft, name##2, 1, Tensor, IntList, IntList, fft::Norm); \
  FUNCTION(fft, name##n, 1, Tensor, IntList, IntList, fft::Norm)
  TRANSFORMS(fft);
  TRANSFORMS(ifft);
  TRANSFORMS(rfft);
  TRANSFORMS(irfft);
  TRANSFORMS(hfft);
  TRANSFORMS(ihfft);
#undef TRANSFORMS
  FUNCTION(fft, fftshift, 1, Tensor, IntList);
  FUNCTION(fft, ifftshift, 1, Tensor, IntList);
  FUNCTION(fft, fftfreq, 1, int64_t, double, DType);
  FUNCTION(fft, rfftfreq, 1, int64_t, double, DType);
  FUNCTION(fft, hann_window, 1, int64_t, bool, DType);
  FUNCTION(fft, hamming_window, 1, int64_t, bool, double, double, DType);
  FUNCTION(fft, stft, 2, Tensor, int64_t, Dim, Dim, Tensor, bool, sinter::PadMode, bool,
           optional<bool>, bool);
  FUNCTION(fft, istft, 2, Tensor, int64_t, Dim, Dim, Tensor, bool, bool, optional<bool>, Dim, bool);

  // One of PyTorch's schemas lacks `center` and `pad_mode`.
  ADD("stft",
      ([](Spelling, const Tensor& x, int64_t n, Dim hop, Dim used, const Tensor& window,
          bool normalized, optional<bool> onesided, bool is_complex) {
        return fft::stft(x, n, hop, used, window, true, sinter::PadMode::Reflect, normalized,
                         onesided, is_complex);
      }),
      8, Tensor, int64_t, Dim, Dim, Tensor, bool, optional<bool>, bool);
}

}  // namespace

void add_numerics(Table& table) {
  for (auto add : {add_equations, add_decompositions, add_norms, add_transforms}) add(table);
}

}  // namespace conformance
