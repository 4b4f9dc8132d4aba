// Passes for a BLAS that is not OpenBLAS, with MKL's way to set a thread's share of threads. It
// multiplies only untransposed Float32 matrices.
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace {

thread_local int own_threads = 0;

}  // namespace

extern "C" {

int MKL_Set_Num_Threads_Local(int count) {
  const int before = own_threads;
  own_threads = count;
  return before;
}

void cblas_sgemm(int, int, int, int m, int n, int k, float, const float* a, int a_stride,
                 const float* b, int b_stride, float, float* c, int c_stride) {
  if (own_threads != 1) std::abort();
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      float& sum = c[i * c_stride + j] = 0;
      for (int l = 0; l < k; ++l) sum += a[i * a_stride + l] * b[l * b_stride + j];
    }
}

void cblas_dgemm() { std::abort(); }

double ddot_(const void* count, const double* x, const void*, const double* y, const void*) {
  int64_t n = 0;
  std::memcpy(&n, count, std::getenv("MOCK_HAS_WIDE_INTEGERS") ? 8 : 4);
  return n > 0 ? *x * *y : 0;
}

}  // extern "C"
