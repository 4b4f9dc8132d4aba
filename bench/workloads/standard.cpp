#include "race/constants.hpp"
#include "workloads/workloads.hpp"

namespace workloads {
namespace {

using namespace sinter;

void triad(Arrays& in, Arrays& out) { out[0].copy_(in[0] * in[1] + in[2]); }

void horner(Arrays& in, Arrays& out) { out[0].copy_(HORNER(in[0])); }

void gelu(Arrays& in, Arrays& out) {
  const Tensor& x = in[0];
  out[0].copy_(0.5 * x * (1 + tanh(kGeluScale * (x + kGeluCubic * x * x * x))));
}

void black_scholes(Arrays& in, Arrays& out) {
  const Tensor &s = in[0], &k = in[1], &t = in[2];
  Tensor spread = kVolatility * sqrt(t);
  Tensor d1 = (log(s / k) + kDrift * t) / spread;
  Tensor d2 = d1 - spread;
  Tensor n1 = 0.5 * (1 + erf(d1 * kSqrtHalf));
  Tensor n2 = 0.5 * (1 + erf(d2 * kSqrtHalf));
  out[0].copy_(s * n1 - k * exp(-kRate * t) * n2);
}

void haversine(Arrays& in, Arrays& out) {
  const Tensor &lat1 = in[0], &lon1 = in[1], &lat2 = in[2], &lon2 = in[3];
  Tensor north = square(sin((lat2 - lat1) * (kRadians / 2)));
  Tensor east = square(sin((lon2 - lon1) * (kRadians / 2)));
  Tensor h = north + cos(lat1 * kRadians) * cos(lat2 * kRadians) * east;
  out[0].copy_(2 * kEarthKm * asin(sqrt(h)));
}

void adam(Arrays& in, Arrays&) {
  Tensor &p = in[0], &m = in[1], &v = in[2], &g = in[3];
  Tensor new_m = kBeta1 * m + kRest1 * g;
  Tensor new_v = kBeta2 * v + kRest2 * g * g;
  Tensor new_p = p - kStepSize * new_m / (sqrt(new_v) * kVScale + kEpsilon);
  assign({{p, new_p}, {m, new_m}, {v, new_v}});
}

void image_chw(Arrays& in, Arrays& out) {
  const Tensor &x = in[0], &mean = in[1], &sigma = in[2];
  out[0].copy_(((x / 255 - mean) / sigma).permute({2, 0, 1}));
}

void add_transposed(Arrays& in, Arrays& out) { out[0].copy_(in[0] + in[1].t()); }

void bias_relu(Arrays& in, Arrays& out) { out[0].copy_(relu(in[0] + in[1])); }

void jacobi(Arrays& in, Arrays& out) {
  const Tensor& u = in[0];
  const int64_t n = u.size(0) - 2;
  auto at = [&](int64_t i, int64_t j) -> Tensor { return u.slice(0, i, i + n).slice(1, j, j + n); };
  out[0].copy_(0.2 * (at(1, 1) + at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2)));
}

void swiglu_bf16(Arrays& in, Arrays& out) { out[0].copy_(silu(in[0]) * in[1]); }

void softmax(Arrays& in, Arrays& out) {
  const Tensor& x = in[0];
  Tensor e = exp(x - amax(x, -1, true));
  out[0].copy_(e / sum(e, -1, true));
}

void layer_norm(Arrays& in, Arrays& out) {
  const Tensor &x = in[0], &weight = in[1], &bias = in[2];
  Tensor d = x - mean(x, -1, true);
  out[0].copy_(d * rsqrt(mean(d * d, -1, true) + 1e-5) * weight + bias);
}

void mse(Arrays& in, Arrays& out) { out[0].copy_(mean(square(in[0] - in[1]))); }

void column_dot(Arrays& in, Arrays& out) { out[0].copy_(sum(in[0] * in[1], 0)); }

void nearest_centroid(Arrays& in, Arrays& out) {
  const Tensor &x = in[0], &c = in[1];
  out[0].copy_(amin(sum(square(x.unsqueeze(1) - c.unsqueeze(0)), -1), 1));
}

}  // namespace

Table standard() {
  return {
      WORKLOAD(triad),      WORKLOAD(horner), WORKLOAD(gelu),        WORKLOAD(black_scholes),
      WORKLOAD(haversine),  WORKLOAD(adam),   WORKLOAD(image_chw),   WORKLOAD(add_transposed),
      WORKLOAD(bias_relu),  WORKLOAD(jacobi), WORKLOAD(swiglu_bf16), WORKLOAD(softmax),
      WORKLOAD(layer_norm), WORKLOAD(mse),    WORKLOAD(column_dot),  WORKLOAD(nearest_centroid),
  };
}

}  // namespace workloads
