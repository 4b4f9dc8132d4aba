// soak [SECONDS]: runs 10,000 distinct native kernels round and round, and prints the process's
// resident memory and mappings after every round. Both should stay flat.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <sinter/sinter.hpp>
#include <string>

namespace {

constexpr int kKernels = 10'000, kOps = 4, kSteps = 7;

// Each digit of `number` in base four picks an op. It serves tensors and, as a check, floats.
template <class Value>
Value chain(int number, const Value& x) {
  using std::abs;
  Value y = x;
  for (int step = 0; step < kSteps; ++step, number /= kOps) {
    switch (number % kOps) {
      case 0: y = y + x; break;
      case 1: y = y * 0.75F; break;
      case 2: y = 1.5F - y; break;
      default: y = abs(y) * x;
    }
  }
  return y;
}

double resident_megabytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(getpagesize()) / 1e6;
}

long mappings() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace sinter;
  const double seconds = argc > 1 ? std::stod(argv[1]) : 600;
  const auto start = std::chrono::steady_clock::now();
  set_backend(Backend::Jit);
  std::puts("round  seconds  resident MB  mappings  compiled  from disk");
  for (int round = 1;; ++round) {
    for (int number = 0; number < kKernels; ++number) {
      const Tensor x = full({1 + (number + round) % 3000}, 1.25).eval();
      if (chain(number, x).eval()[-1].item<float>() != chain(number, 1.25F)) {
        std::fprintf(stderr, "soak: kernel %d gives a wrong value\n", number);
        return 1;
      }
    }
    const double elapsed =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    std::printf("%5d  %7.0f  %11.1f  %8ld  %8lu  %9lu\n", round, elapsed, resident_megabytes(),
                mappings(), stats().kernels_compiled, stats().disk_cache_hits);
    std::fflush(stdout);
    if (elapsed >= seconds) return 0;
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "soak: %s\n", error.what());
  return 1;
}
