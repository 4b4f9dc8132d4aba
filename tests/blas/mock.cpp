// Passes for OpenBLAS, to do on cue what the real one does only on some CPUs or at some moments.
// It multiplies only untransposed Float32 matrices.
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

namespace {

// If `variable` names a socket, says that this point is reached, and waits there for an answer.
void stop_at(const char* variable) {
  const char* socket = std::getenv(variable);
  char byte = 0;
  if (socket && (write(std::atoi(socket), &byte, 1) != 1 || read(std::atoi(socket), &byte, 1) != 1))
    std::abort();
}

bool is_serial() { return std::getenv("OPENBLAS_MOCK_IS_SERIAL"); }

// Gives other threads a chance to come in, and ends the process if one is there.
void insist_on_being_alone() {
  static std::atomic<int> inside{0};
  if (++inside > 1) std::abort();
  sched_yield();
  --inside;
}

[[gnu::constructor]] void start() { stop_at("OPENBLAS_MOCK_STOPS_IN_LOADING"); }

}  // namespace

extern "C" {

const char* openblas_get_config() { return is_serial() ? "SINGLE_THREADED" : "MAX_THREADS=4"; }

// Like the kernels for small matrices, it copies a factor to memory that it does not check.
void cblas_sgemm(int, int, int, int m, int n, int k, float, const float* a, int a_stride,
                 const float* b, int b_stride, float, float* c, int c_stride) {
  if (is_serial()) insist_on_being_alone();
  if (m == 3) stop_at("OPENBLAS_MOCK_STOPS_IN_THREE_ROWS");
  auto* copy = static_cast<float*>(std::malloc(sizeof(float) * m * a_stride));
  std::memcpy(copy, a, sizeof(float) * m * a_stride);
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int l = 0; l < k; ++l) sum += copy[i * a_stride + l] * b[l * b_stride + j];
      c[i * c_stride + j] = sum;
    }
  std::free(copy);
}

void cblas_dgemm() { std::abort(); }

}  // extern "C"
