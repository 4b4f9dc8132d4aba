#include "workloads/workloads.hpp"

namespace workloads {
namespace {

using namespace sinter;

void lstm_cell(Arrays& in, Arrays& out) {
  const Tensor &input = in[0], &forget = in[1], &update = in[2], &output = in[3], &cell = in[4];
  Tensor new_cell = sigmoid(forget) * cell + sigmoid(input) * tanh(update);
  Tensor hidden = sigmoid(output) * tanh(new_cell);
  assign({{out[0], new_cell}, {out[1], hidden}});
}

Tensor squared_distances(const Tensor& x, const Tensor& y) {
  return sum(square(x.unsqueeze(1) - y.unsqueeze(0)), -1);
}

void distance_sum(Arrays& in, Arrays& out) {
  out[0].copy_(sum(sqrt(squared_distances(in[0], in[1])), 1));
}

void distance_min(Arrays& in, Arrays& out) {
  out[0].copy_(amin(sqrt(squared_distances(in[0], in[1])), 1));
}

void kmeans_assign(Arrays& in, Arrays& out) {
  out[0].copy_(argmin(squared_distances(in[0], in[1]), 1));
}

void gravity(Arrays& in, Arrays& out) {
  const Tensor &x = in[0], &mass = in[1];
  Tensor d = x.unsqueeze(0) - x.unsqueeze(1);
  Tensor r2 = sum(d * d, -1, true) + 0.01;
  out[0].copy_(sum(d * (mass.unsqueeze(1) * rsqrt(r2) / r2), 1));
}

void box_overlap(Arrays& in, Arrays& out) {
  const Tensor a = in[0].unsqueeze(1), b = in[1].unsqueeze(0);
  const auto area = [](const Tensor& x) -> Tensor {
    return abs((x.select(2, 2) - x.select(2, 0)) * (x.select(2, 3) - x.select(2, 1)));
  };
  Tensor sides = relu(minimum(a.narrow(2, 2, 2), b.narrow(2, 2, 2)) -
                      maximum(a.narrow(2, 0, 2), b.narrow(2, 0, 2)));
  Tensor shared = sides.select(2, 0) * sides.select(2, 1);
  out[0].copy_(shared / (area(a) + area(b) - shared + 1e-3));
}

void alpha_blend(Arrays& in, Arrays& out) {
  const Tensor top = in[0].narrow(2, 0, 3), alpha = in[0].narrow(2, 3, 1).to(DType::Int32);
  out[0].copy_(floor_divide(top * alpha + in[1] * (255 - alpha) + 127, 255).to(DType::UInt8));
}

Tensor to_pixels(const Tensor& x) { return clamp(round(x), 0, 255).to(DType::UInt8); }

void pixel_levels(Arrays& in, Arrays& out) { out[0].copy_(to_pixels(in[0] * in[1] + in[2])); }

void rgb_to_ycbcr(Arrays& in, Arrays& out) {
  const Tensor r = in[0].select(2, 0), g = in[0].select(2, 1), b = in[0].select(2, 2);
  Tensor y = 0.299 * r + 0.587 * g + 0.114 * b;
  out[0].copy_(to_pixels(stack({y, 128 + 0.564 * (b - y), 128 + 0.713 * (r - y)}, -1)));
}

void rms_norm_bf16(Arrays& in, Arrays& out) {
  Tensor x = in[0].to(DType::Float32);
  out[0].copy_((x * rsqrt(mean(x * x, -1, true) + 1e-5)).to(DType::BFloat16) * in[1]);
}

void cross_entropy(Arrays& in, Arrays& out) {
  const Tensor &logits = in[0], labels = in[1].to(DType::Int64);
  Tensor top = amax(logits, -1, true);
  Tensor log_total = top + log(sum(exp(logits - top), -1, true));
  out[0].copy_(mean(log_total - gather(logits, 1, labels)));
}

void logistic_loss(Arrays& in, Arrays& out) {
  const Tensor &x = in[0], &target = in[1];
  out[0].copy_(mean(relu(x) - x * target + log1p(exp(-abs(x)))));
}

void huber(Arrays& in, Arrays& out) {
  Tensor d = abs(in[0] - in[1]);
  out[0].copy_(mean(where(d < 1, 0.5 * d * d, d - 0.5)));
}

void batch_norm_stats(Arrays& in, Arrays& out) {
  Tensor average = mean(in[0], {0, 2, 3}, true);
  Tensor variance = mean(square(in[0] - average), {0, 2, 3}, true);
  assign({{out[0], average}, {out[1], variance}});
}

void padded_laplacian(Arrays& in, Arrays& out) {
  const Tensor padded = pad(in[0], {1, 1, 1, 1});
  const int64_t n = in[0].size(0);
  auto at = [&](int64_t i, int64_t j) -> Tensor { return padded.narrow(0, i, n).narrow(1, j, n); };
  out[0].copy_(at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2) - 4 * in[0]);
}

void cat_affine(Arrays& in, Arrays& out) {
  out[0].copy_(relu(cat({in[0], in[1]}, 1) * in[2] + in[3]));
}

void embedding(Arrays& in, Arrays& out) {
  out[0].copy_(index_select(in[0], 0, in[1].to(DType::Int64)) * 32);
}

void running_total(Arrays& in, Arrays& out) { out[0].copy_(cumsum(in[0], -1)); }

void transposed(Arrays& in, Arrays& out) { out[0].copy_(in[0].t()); }

void normal_noise(Arrays&, Arrays& out) { out[0].copy_(randn(out[0].sizes())); }

}  // namespace

Table further() {
  const auto softmax = standard().at("softmax");
  return {
      WORKLOAD(lstm_cell),
      WORKLOAD(distance_sum),
      WORKLOAD(distance_min),
      WORKLOAD(kmeans_assign),
      {"kmeans_assign_32", kmeans_assign},
      WORKLOAD(gravity),
      WORKLOAD(box_overlap),
      WORKLOAD(alpha_blend),
      WORKLOAD(logistic_loss),
      WORKLOAD(pixel_levels),
      WORKLOAD(rgb_to_ycbcr),
      WORKLOAD(rms_norm_bf16),
      WORKLOAD(cross_entropy),
      WORKLOAD(huber),
      {"softmax_10", softmax},
      {"softmax_32000", softmax},
      WORKLOAD(batch_norm_stats),
      WORKLOAD(padded_laplacian),
      WORKLOAD(cat_affine),
      WORKLOAD(embedding),
      {"cumsum", running_total},
      {"transpose", transposed},
      {"randn", normal_noise},
  };
}

}  // namespace workloads
