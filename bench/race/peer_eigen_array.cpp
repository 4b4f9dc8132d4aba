// The Eigen peer in its Array form, which has one thread. A subexpression that is used twice goes
// into a temporary that is kept between calls, and row-wise work loops over rows, as Eigen users
// do.
#include <Eigen/Core>
#include <unsupported/Eigen/SpecialFunctions>

#include "buffer.hpp"
#include "constants.hpp"

namespace workloads {

using namespace Eigen;
using Arrays = std::vector<bench::Buffer>;

template <class T = float>
auto flat(const bench::Buffer& x) {
  return Map<Array<T, 1, Dynamic>, Aligned64>(x.data<T>(), x.size);
}

// The last dimension makes the columns.
template <class T = float, int Columns = Dynamic>
auto rows(const bench::Buffer& x) {
  const Index n = x.shape.back();
  return Map<Array<T, Dynamic, Columns, RowMajor>, Aligned64>(x.data<T>(), x.size / n, n);
}

using Row = Array<float, 1, Dynamic>;

void triad(Arrays& in, Arrays& out) { flat(out[0]) = flat(in[0]) * flat(in[1]) + flat(in[2]); }

void horner(Arrays& in, Arrays& out) {
  const auto x = flat(in[0]);
  flat(out[0]) = HORNER(x);
}

void gelu(Arrays& in, Arrays& out) {
  const auto x = flat(in[0]);
  flat(out[0]) = 0.5f * x * (1.f + tanh(kGeluScale * (x + kGeluCubic * x * x * x)));
}

void black_scholes(Arrays& in, Arrays& out) {
  const auto s = flat(in[0]), k = flat(in[1]), t = flat(in[2]);
  const auto spread = kVolatility * sqrt(t);
  auto d1 = flat(out[0]);
  d1 = (log(s / k) + kDrift * t) / spread;
  flat(out[0]) = s * (0.5f * (1.f + erf(d1 * kSqrtHalf))) -
                 k * exp(-kRate * t) * (0.5f * (1.f + erf((d1 - spread) * kSqrtHalf)));
}

void haversine(Arrays& in, Arrays& out) {
  const auto lat1 = flat<double>(in[0]), lon1 = flat<double>(in[1]);
  const auto lat2 = flat<double>(in[2]), lon2 = flat<double>(in[3]);
  const auto north = square(sin((lat2 - lat1) * (kRadians / 2)));
  const auto east = square(sin((lon2 - lon1) * (kRadians / 2)));
  auto y = flat<double>(out[0]);
  y = sqrt(north + cos(lat1 * kRadians) * cos(lat2 * kRadians) * east);
  y = 2 * kEarthKm * asin(y);  // apart, because a float64 asin would make all of it scalar
}

void adam(Arrays& in, Arrays&) {
  auto p = flat(in[0]), m = flat(in[1]), v = flat(in[2]), g = flat(in[3]);
  m = kBeta1 * m + kRest1 * g;
  v = kBeta2 * v + kRest2 * g * g;
  p -= kStepSize * m / (sqrt(v) * kVScale + kEpsilon);
}

void image_chw(Arrays& in, Arrays& out) {
  const auto x = rows<uint8_t, 3>(in[0]);
  auto planes = Map<ArrayXXf>(out[0].data<float>(), x.rows(), 3);
  for (int c = 0; c < 3; ++c)
    planes.col(c) = (x.col(c).cast<float>() / 255.f - flat(in[1])[c]) / flat(in[2])[c];
}

void add_transposed(Arrays& in, Arrays& out) {
  rows(out[0]) = rows(in[0]) + rows(in[1]).transpose();
}

void bias_relu(Arrays& in, Arrays& out) {
  for (Index i = 0; i < in[0].shape[0]; ++i)
    rows(out[0]).row(i) = (rows(in[0]).row(i) + flat(in[1])).max(0.f);
}

void jacobi(Arrays& in, Arrays& out) {
  const auto u = rows(in[0]);
  auto at = [&, n = u.rows() - 2](Index i, Index j) { return u.block(i, j, n, n); };
  rows(out[0]) = 0.2f * (at(1, 1) + at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2));
}

void swiglu_bf16(Arrays& in, Arrays& out) {
  const auto a = flat<bfloat16>(in[0]), b = flat<bfloat16>(in[1]);
  flat<bfloat16>(out[0]) = a * logistic(a) * b;
}

void softmax(Arrays& in, Arrays& out) {
  for (Index i = 0; i < in[0].shape[0]; ++i) {
    const auto x = flat(in[0]).segment(i * in[0].shape[1], in[0].shape[1]);
    auto y = flat(out[0]).segment(i * x.size(), x.size());
    y = exp(x - x.maxCoeff());
    y /= y.sum();
  }
}

void layer_norm(Arrays& in, Arrays& out) {
  for (Index i = 0; i < in[0].shape[0]; ++i) {
    const auto x = flat(in[0]).segment(i * in[0].shape[1], in[0].shape[1]);
    const auto d = x - x.mean();
    const float scale = 1 / std::sqrt(d.square().mean() + 1e-5f);
    rows(out[0]).row(i) = d * scale * flat(in[1]) + flat(in[2]);
  }
}

void mse(Arrays& in, Arrays& out) { flat(out[0])[0] = (flat(in[0]) - flat(in[1])).square().mean(); }

void column_dot(Arrays& in, Arrays& out) {
  flat(out[0]).setZero();
  for (Index i = 0; i < in[0].shape[0]; ++i)
    flat(out[0]) += rows(in[0]).row(i) * rows(in[1]).row(i);
}

void nearest_centroid(Arrays& in, Arrays& out) {
  const auto x = rows<float, 3>(in[0]);
  const Array<float, Dynamic, 3> c = rows<float, 3>(in[1]);  // by columns, so that it vectorises
  for (Index i = 0; i < x.rows(); ++i)
    flat(out[0])[i] =
        (square(c.col(0) - x(i, 0)) + square(c.col(1) - x(i, 1)) + square(c.col(2) - x(i, 2)))
            .minCoeff();
}

}  // namespace workloads

int main() {
  return bench::serve<bench::Buffer>({
      WORKLOAD(triad),
      WORKLOAD(horner),
      WORKLOAD(gelu),
      WORKLOAD(black_scholes),
      WORKLOAD(haversine),
      WORKLOAD(adam),
      WORKLOAD(image_chw),
      WORKLOAD(add_transposed),
      WORKLOAD(bias_relu),
      WORKLOAD(jacobi),
      WORKLOAD(swiglu_bf16),
      WORKLOAD(softmax),
      WORKLOAD(layer_norm),
      WORKLOAD(mse),
      WORKLOAD(column_dot),
      WORKLOAD(nearest_centroid),
  });
}
