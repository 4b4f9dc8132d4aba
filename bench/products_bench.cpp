// Matrix products on one thread, each beside what bounds it. Every figure is a ratio within one
// run.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <sinter/sinter.hpp>

namespace {

using sinter::DType;
using sinter::MatmulMode;
using sinter::Tensor;
using Formula = std::function<Tensor()>;

double seconds_of(const Formula& formula) {
  const auto start = std::chrono::steady_clock::now();
  formula().eval();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The least time of each, taken in turns.
std::pair<double, double> race(benchmark::State& state, const Formula& ours, const Formula& bound) {
  sinter::set_backend(sinter::Backend::Jit);
  const sinter::ThreadLimit one(1);
  std::pair least(seconds_of(ours), seconds_of(bound));
  for (auto _ : state) {
    for (int round = 0; round < 3; ++round) least.first = std::min(least.first, seconds_of(ours));
    for (int round = 0; round < 3; ++round)
      least.second = std::min(least.second, seconds_of(bound));
  }
  return least;
}

// `Fastest` is OpenBLAS where the counter `by_blas` is 1.
void reproducible_against_fastest(benchmark::State& state) {
  const int64_t m = state.range(0), k = state.range(1), n = state.range(2);
  const Tensor a = sinter::randn({m, k}).eval(), b = sinter::randn({k, n}).eval();
  sinter::reset_stats();
  const auto [reproducible, fastest] = race(
      state, [&] { return matmul(a, b, MatmulMode::Reproducible); }, [&] { return matmul(a, b); });
  state.counters["GFLOPS"] = 2e-9 * static_cast<double>(m * k * n) / reproducible;
  state.counters["of_fastest"] = fastest / reproducible;
  state.counters["by_blas"] = sinter::stats().library_calls > 0;
}
BENCHMARK(reproducible_against_fastest)
    ->Args({256, 256, 256})
    ->Args({512, 2048, 512})
    ->Args({1024, 1024, 1024})
    ->Args({2048, 2048, 2048})
    ->MinTime(2);

// A model's weights come from memory, so the products go round more of them than any cache holds.
// The bound is a sum of as many bytes.
void vector_times_weights(benchmark::State& state, DType stored, bool by_rows) {
  constexpr int64_t kSide = 4096, kBytesInAll = int64_t{1} << 29;
  const int64_t bytes = kSide * kSide * element_size(stored), count = kBytesInAll / bytes;
  const Tensor x = sinter::randn(kSide).eval();
  const Tensor weights = (sinter::randn({count, kSide, kSide}) * 30).to(stored).eval();
  const Tensor floats = sinter::randn({count, bytes / 4}).eval();
  int64_t turn = 0;
  const auto [product, reading] = race(
      state,
      [&] {
        const Tensor w = weights[turn++ % count].to(DType::Float32);
        return by_rows ? matmul(x, w.t()) : matmul(x, w);
      },
      [&] { return sum(floats[turn++ % count]); });
  state.counters["GB/s"] = 1e-9 * static_cast<double>(bytes) / product;
  state.counters["of_bandwidth"] = reading / product;
}
BENCHMARK_CAPTURE(vector_times_weights, bfloat16_transposed, DType::BFloat16, true)->MinTime(1);
BENCHMARK_CAPTURE(vector_times_weights, bfloat16, DType::BFloat16, false)->MinTime(1);
BENCHMARK_CAPTURE(vector_times_weights, int8_transposed, DType::Int8, true)->MinTime(1);
BENCHMARK_CAPTURE(vector_times_weights, int8, DType::Int8, false)->MinTime(1);

}  // namespace
