// A five-point stencil written by hand, through a raw pointer and through accessors.
#include <benchmark/benchmark.h>

#include <sinter/sinter.hpp>

namespace {

constexpr int64_t kSide = 128;

template <class Smooth>
void measure(benchmark::State& state, Smooth smooth) {
  const sinter::Tensor in = sinter::rand({kSide, kSide}).eval(), out = in.clone().eval();
  for (auto _ : state) {
    smooth(in, out);
    benchmark::ClobberMemory();
  }
}

void stencil_raw_pointer(benchmark::State& state) {
  measure(state, [](const sinter::Tensor& in, const sinter::Tensor& out) {
    const float* a = in.data<float>();
    float* b = out.mutable_data<float>();
    const int64_t rows = in.size(0), n = in.size(1);
    for (int64_t i = 1; i < rows - 1; ++i)
      for (int64_t j = 1; j < n - 1; ++j)
        b[i * n + j] =
            a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1] + a[i * n + j + 1];
  });
}

void stencil_accessor(benchmark::State& state) {
  measure(state, [](const sinter::Tensor& in, const sinter::Tensor& out) {
    const auto a = in.accessor<const float, 2>();
    const auto b = out.accessor<float, 2>();
    for (int64_t i = 1; i < a.size(0) - 1; ++i)
      for (int64_t j = 1; j < a.size(1) - 1; ++j)
        b(i, j) = a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1);
  });
}

BENCHMARK(stencil_raw_pointer);
BENCHMARK(stencil_accessor);

}  // namespace
