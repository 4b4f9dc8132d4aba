// Computes tanh-GELU of 64,000 floats, and prints the seconds that its first result took, those of
// a second kernel, and the number of native launches.
#include <chrono>
#include <cstdio>
#include <sinter/sinter.hpp>
#include <vector>

using namespace sinter;

namespace {

template <class Compute>
double seconds_for(Compute compute) {
  const auto start = std::chrono::steady_clock::now();
  Tensor(compute()).eval();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main() {
  std::vector<float> values(64'000);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 601) / 100 - 3;
  const Tensor x = tensor(values);
  const auto gelu = [&] { return 0.5 * x * (1 + tanh(0.7978845608 * (x + 0.044715 * x * x * x))); };
  const double first = seconds_for(gelu);
  const double second = seconds_for([&] { return gelu() + 1; });
  std::printf("%.9f %.9f %d\n", first, second, static_cast<int>(stats().jit_launches));
}
