// A small classifier's last layers, to be shipped without a compiler.
//
//   example_ship [ROWS [FEATURES [TEMPERATURE]]]
//
// It prints a digest of its results' bits, which is the same on every backend and CPU, and how its
// kernels ran. CMakeLists.txt records it, and builds the bundle into example_ship_bundled.
#include <cinttypes>
#include <cstdio>
#include <sinter/sinter.hpp>
#include <string>
#include <vector>

using namespace sinter;

namespace {

struct Verdict {
  Tensor probabilities, label, entropy;
};

Verdict classify(const Tensor& readings, const Tensor& gain, double temperature) {
  const Tensor x = (readings / 255 - 0.5) * gain;
  const Tensor active = 0.5 * x * (1 + tanh(0.7978845608 * (x + 0.044715 * x * x * x)));
  const Tensor centred = active - mean(active, -1, true);
  const Tensor scores = centred * rsqrt(mean(centred * centred, -1, true) + 1e-5) / temperature;
  const Tensor probabilities = softmax(scores, -1).eval();
  return {probabilities, argmax(probabilities, -1), -sum(probabilities * log(probabilities), -1)};
}

Tensor made_up_readings(int64_t rows, int64_t features) {
  std::vector<uint8_t> values(rows * features);
  uint32_t state = 1;
  for (uint8_t& value : values) value = (state = state * 1664525 + 1013904223) >> 24;
  return tensor(values).view({rows, features});
}

// FNV-1a.
template <class T>
uint64_t digest(const Tensor& t) {
  uint64_t hash = 0xcbf29ce484222325;
  const std::vector<T> values = t.to_vector<T>();
  const auto* bytes = reinterpret_cast<const uint8_t*>(values.data());
  for (size_t i = 0; i < values.size() * sizeof(T); ++i) hash = (hash ^ bytes[i]) * 0x100000001b3;
  return hash;
}

}  // namespace

int main(int argc, char** argv) try {
  const int64_t rows = argc > 1 ? std::stoll(argv[1]) : 64;
  const int64_t features = argc > 2 ? std::stoll(argv[2]) : 100;
  const double temperature = argc > 3 ? std::stod(argv[3]) : 0.7;

  const Tensor gain = linspace(1, 4, features);
  const auto [probabilities, label, entropy] =
      classify(made_up_readings(rows, features), gain, temperature);
  std::printf("bits: %016" PRIx64 " %016" PRIx64 " %016" PRIx64 "\n", digest<float>(probabilities),
              digest<int64_t>(label), digest<float>(entropy));

  const Stats ran = stats();
  std::printf("launches: %" PRIu64 " native, %" PRIu64 " interpreted; %" PRIu64 " compiled\n",
              ran.jit_launches, ran.interpreter_launches, ran.kernels_compiled);
  for (const BundleMiss& miss : bundle_misses())
    std::printf("not in the bundle: %s\n", miss.reason.c_str());
} catch (const std::exception& error) {
  std::fprintf(stderr, "example_ship: %s\n", error.what());
  return 1;
}
