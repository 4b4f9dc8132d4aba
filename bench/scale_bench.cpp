// Patterns that make lazy libraries quadratic, each at a usual size and at ten times that. The time
// and the peak memory for one item should be about the same at both.
#include <benchmark/benchmark.h>

#include <fstream>
#include <sinter/sinter.hpp>
#include <string>
#include <vector>

namespace {

using namespace sinter;

void long_chain(int64_t steps) {
  Tensor x = zeros({64});
  for (int64_t i = 0; i < steps; ++i) x = x + 1;
  x.eval();
}

void shared_nodes(int64_t steps) {
  Tensor x = ones({64});
  for (int64_t i = 0; i < steps; ++i) {
    const Tensor a = x * 0.25, b = x * 0.75;
    x = a + b;
  }
  x.eval();
}

void repeated_stencil(int64_t steps) {
  Tensor u = rand({64, 64});
  for (int64_t i = 0; i < steps; ++i) {
    const auto at = [&](int row, int column) { return u.narrow(0, row, 62).narrow(1, column, 62); };
    u = pad(0.25 * (at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2)), {1, 1, 1, 1});
  }
  u.eval();
}

void row_recurrence(int64_t count) {
  const Tensor rows = zeros({count, 16});
  Tensor state = ones({16});
  for (int64_t i = 1; i < count; ++i) {
    state = tanh(state + rows[i - 1]);
    rows[i] = state;
  }
}

void pending_readers(int64_t count) {
  const Tensor x = ones({256}).eval();
  std::vector<Tensor> readers;
  readers.reserve(count);
  for (int64_t i = 0; i < count; ++i) readers.emplace_back(x.narrow(0, i % 128, 16) + i);
  x.zero_();
  eval(readers);
}

void running_total(int64_t count) {
  const Tensor input = empty({1 << 20});
  Tensor total = scalar_tensor(0);
  for (int64_t i = 0; i < count; ++i) {
    input.fill_(i);
    total = total + sum(input) + sum((input * 2).eval());
  }
  total.eval();
}

void many_parts(int64_t count) {
  const Tensor x = ones({16}).eval();
  std::vector<Tensor> parts;
  parts.reserve(count);
  for (int64_t i = 0; i < count; ++i) parts.emplace_back(x * i);
  cat(parts).eval();
}

double status_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word && word != field;) {
  }
  status >> kibibytes;
  return 1024 * kibibytes;
}

void grow(benchmark::State& state, void (*pattern)(int64_t)) {
  set_backend(Backend::Jit);
  pattern(100);
  empty_pool();
  std::ofstream("/proc/self/clear_refs") << "5";  // forgets the peak so far
  const double before = status_bytes("VmRSS:");
  for ([[maybe_unused]] auto _ : state) pattern(state.range(0));
  using benchmark::Counter;
  state.counters["per_item"] = {
      static_cast<double>(state.range(0)),
      Counter::Flags(Counter::kIsIterationInvariantRate | Counter::kInvert)};
  state.counters["peak_growth"] = status_bytes("VmHWM:") - before;
}

#define GROW(pattern, usual)                \
  BENCHMARK_CAPTURE(grow, pattern, pattern) \
      ->Arg(usual)                          \
      ->Arg(10 * (usual))                   \
      ->Unit(benchmark::kMillisecond)
GROW(long_chain, 100'000);
GROW(shared_nodes, 10'000);
GROW(repeated_stencil, 1000);
GROW(row_recurrence, 10'000);
GROW(pending_readers, 100'000);
GROW(running_total, 100);
GROW(many_parts, 10'000);

}  // namespace
