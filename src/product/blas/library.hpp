// Loading a copy of OpenBLAS that is ours alone, and that never starts a thread.
//
// The process's own copy will not do. Loading it starts a pool, and its thread count belongs to the
// program, which may be using it on another thread.
#pragma once

namespace sinter::blas {

template <class Real>
using Gemm = void (*)(int order, int a_form, int b_form, int m, int n, int k, Real alpha,
                      const void* a, int a_stride, const void* b, int b_stride, Real beta, void* c,
                      int c_stride);

struct Library {
  Gemm<float> sgemm;
  Gemm<double> dgemm;
  int max_callers;  ///< how many threads may be inside it at once
};

/// Call it once, with a `Workspace` reserved. Throws `Error` with the reason if it fails.
Library load_library();

}  // namespace sinter::blas
