// Tracks 10,000 objects in the plane with a Kalman filter each, and times that beside a loop over
// Eigen's matrices.
//
// The filter is written as in a textbook. A state or a covariance is a batch of matrices, and the
// model's matrices broadcast.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <sinter/linalg.hpp>

#include "../check.hpp"
#include "with_eigen.hpp"

using namespace sinter;

namespace {

constexpr int64_t kObjects = 10'000, kSteps = 50;
constexpr float kInterval = 0.1F, kNoise = 0.5F;

// A state is a position and a velocity. Only the position is measured.
struct Model {
  Tensor F = (eye(4) + kInterval * diag(ones({2}), 2)).eval();
  Tensor Q = (1e-3 * eye(4)).eval();
  Tensor H = eye(2, 4).eval();
  Tensor R = (kNoise * kNoise * eye(2)).eval();
};

struct Estimate {
  Tensor x = zeros({kObjects, 4, 1}).eval();
  Tensor P = (100 * eye(4)).repeat({kObjects, 1, 1}).eval();
};

Estimate step(const Model& model, const Estimate& old, const Tensor& z) {
  const auto& [F, Q, H, R] = model;
  const Tensor x = matmul(F, old.x);
  const Tensor P = matmul(matmul(F, old.P), F.mT()) + Q;
  const Tensor S = matmul(matmul(H, P), H.mT()) + R;
  const Tensor K = matmul(matmul(P, H.mT()), linalg::inv(S));
  return {x + matmul(K, z - matmul(H, x)), P - matmul(K, matmul(H, P))};
}

Estimate track(const Model& model, const Tensor& measurements) {
  Estimate now;
  for (int64_t t = 0; t < kSteps; ++t) {
    now = step(model, now, measurements[t]);
    eval(now.x, now.P);
  }
  return now;
}

Estimate track_with_eigen(const Model& model, const Tensor& measurements) {
  const auto& [F, Q, H, R] = model;
  const Estimate now;
  for (int64_t t = 0; t < kSteps; ++t)
    step_with_eigen({F.data<float>(), Q.data<float>(), H.data<float>(), R.data<float>()}, kObjects,
                    measurements[t].data<float>(), now.x.mutable_data<float>(),
                    now.P.mutable_data<float>());
  return now;
}

// For one step of one filter.
template <class Run>
double nanoseconds(Run run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  return time.count() / (kObjects * kSteps);
}

}  // namespace

int main() {
  return example::run([] {
    const Model model;
    const Tensor start = 10 * randn({kObjects, 2, 1}), velocity = 3 * randn({kObjects, 2, 1});
    const Tensor truth = start + velocity * (kInterval * arange(1, kSteps + 1)).view({-1, 1, 1, 1});
    const Tensor measurements = (truth + kNoise * randn_like(truth)).eval();

    const Estimate ours = track(model, measurements);
    const float miss = stddev(matmul(model.H, ours.x) - truth[-1]).item<float>();
    std::printf("a measurement is off by %.2f, and an estimate by %.2f\n", kNoise, miss);
    example::check(miss < kNoise / 2, "the filters take most of the noise out");
    example::check(allclose(ours.x, track_with_eigen(model, measurements).x, 1e-3, 1e-2),
                   "Eigen agrees");

    const ThreadLimit one_thread(1);
    double time = 1e9, eigen_time = 1e9;
    for (int round = 0; round < 5; ++round) {
      wait_for_compiles();
      time = std::min(time, nanoseconds([&] { track(model, measurements); }));
      eigen_time =
          std::min(eigen_time, nanoseconds([&] { track_with_eigen(model, measurements); }));
    }
    std::printf("on one thread, a step takes %.1f ns, and %.1f ns with Eigen\n", time, eigen_time);
  });
}
