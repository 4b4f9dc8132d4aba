// Loading a copy of OpenBLAS that is ours alone, and that never starts a thread.
//
// The process's own copy will not do. Loading it starts a pool, and its thread count belongs to the
// program, which may be using it on another thread.
#pragma once

namespace sinter::blas {

/// CBLAS takes real factors by value and complex ones by address.
template <class Factor>
struct Routines {
  void (*gemm)(int order, int a_form, int b_form, int m, int n, int k, Factor alpha, const void* a,
               int a_stride, const void* b, int b_stride, Factor beta, void* c, int c_stride);
  void (*gemv)(int order, int form, int rows, int columns, Factor alpha, const void* a,
               int a_stride, const void* x, int x_stride, Factor beta, void* y, int y_stride);
};

struct Library {
  Routines<float> float32;
  Routines<double> float64;
  Routines<const void*> complex64, complex128;
  int max_callers;  ///< how many threads may be inside it at once
};

/// Call it once, with a `Workspace` reserved. Throws `Error` with the reason if it fails.
Library load_library();

}  // namespace sinter::blas
