#include "throughput/baselines.hpp"

// GCC 12 warns of its own AVX-512 intrinsics where Eigen inlines them.
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

#include <Eigen/Core>

#include "race/constants.hpp"

namespace workloads {
namespace {

using sinter::Tensor;

float* floats(Array& x) { return static_cast<float*>(x.memory); }

auto mapped(Array& x) { return Eigen::Map<Eigen::ArrayXf, Eigen::Aligned64>(floats(x), x.numel()); }

void eigen_triad(Arrays& in, Arrays& out) {
  mapped(out[0]) = mapped(in[0]) * mapped(in[1]) + mapped(in[2]);
}

void eigen_gelu(Arrays& in, Arrays& out) {
  const auto x = mapped(in[0]);
  mapped(out[0]) = 0.5f * x * (1.f + tanh(kGeluScale * (x + kGeluCubic * x * x * x)));
}

void loop_triad(Arrays& in, Arrays& out) {
  const float *a = floats(in[0]), *b = floats(in[1]), *c = floats(in[2]);
  float* y = floats(out[0]);
  for (int64_t i = 0, n = out[0].numel(); i < n; ++i) y[i] = a[i] * b[i] + c[i];
}

void loop_gelu(Arrays& in, Arrays& out) {
  const float* a = floats(in[0]);
  float* y = floats(out[0]);
  for (int64_t i = 0, n = out[0].numel(); i < n; ++i) {
    const float x = a[i];
    y[i] = 0.5f * x * (1.f + std::tanh(kGeluScale * (x + kGeluCubic * x * x * x)));
  }
}

Tensor now(const Tensor& pending) { return pending.eval(); }

void stepwise_triad(Arrays& in, Arrays& out) { out[0].copy_(now(in[0] * in[1]) + in[2]); }

void stepwise_gelu(Arrays& in, Arrays& out) {
  const Tensor& x = in[0];
  const Tensor cubic = now(now(now(kGeluCubic * x) * x) * x);
  const Tensor gate = now(1 + now(tanh(now(kGeluScale * now(x + cubic)))));
  out[0].copy_(now(0.5 * x) * gate);
}

constexpr Baseline kBaselines[] = {
    {"triad", "eigen", eigen_triad},       {"triad", "loop", loop_triad},
    {"triad", "op_by_op", stepwise_triad}, {"gelu", "eigen", eigen_gelu},
    {"gelu", "loop", loop_gelu},           {"gelu", "op_by_op", stepwise_gelu},
};

}  // namespace

std::span<const Baseline> baselines() { return kBaselines; }

}  // namespace workloads
