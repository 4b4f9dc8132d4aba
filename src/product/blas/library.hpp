// Loading BLAS and LAPACK: OpenBLAS, or whatever SINTER_BLAS names.
//
// Of OpenBLAS we load a copy that is ours alone, and that never starts a thread. The process's own
// will not do. Loading it starts a pool, and its thread count belongs to the program, which may be
// using it on another thread. Any other library is shared with the program: MKL cannot be copied.
#pragma once

#include <cstdint>
#include <string>

namespace sinter::blas {

template <class Real>
using Gemm = void (*)(int order, int a_form, int b_form, int m, int n, int k, Real alpha,
                      const void* a, int a_stride, const void* b, int b_stride, Real beta, void* c,
                      int c_stride);

/// The LAPACK routines that we call. Their names lack the letter for the dtype.
enum class Routine : uint8_t { getrf, getrs, getri, potrf, trsm, geqrf, orgqr, syevd, geev, gesdd };
inline constexpr int kRoutines = 10;

struct Library {
  Gemm<float> sgemm = nullptr;
  Gemm<double> dgemm = nullptr;
  int max_callers = 0;  ///< how many threads may be inside it at once
  /// With Fortran's conventions, for Float32, Float64, Complex64 and Complex128.
  void* routines[kRoutines][4]{};
  bool has_lapack = false;
  /// If not null, sets how many threads the calling thread's calls use, and returns the old number.
  int (*set_own_threads)(int) = nullptr;
  std::string description{};  ///< its files, and what it says of itself
};

/// Whether the user has asked for a certain library.
bool is_named();

/// Call it once, with a `Workspace` reserved. Throws `Error` with the reason if it fails.
Library load_library();

}  // namespace sinter::blas
