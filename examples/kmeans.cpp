// Clusters points with Lloyd's k-means.
//
// The distances are written as a [points, centres, coordinates] broadcast, as one would on paper.
// It is never stored: each point's nearest centre comes out of one kernel.
#include <cstdio>
#include <sinter/sinter.hpp>

#include "check.hpp"

using namespace sinter;

namespace {

// [n, d] and [k, d] give [n, k].
Tensor squared_distances(const Tensor& points, const Tensor& centres) {
  return sum(square(points.unsqueeze(1) - centres), -1);
}

// Starts from the first point, and keeps adding the point that is farthest from those chosen.
Tensor spread_out_centres(const Tensor& points, int64_t count) {
  Tensor centres = points.slice(0, 0, 1);
  while (centres.size(0) < count) {
    const Tensor farthest = argmax(amin(squared_distances(points, centres), 1));
    centres = cat({centres, index_select(points, 0, farthest)}).eval();
  }
  return centres;
}

// Moves each centre to the mean of the points that are nearest to it, if there are any.
Tensor improve(const Tensor& points, const Tensor& centres) {
  const Tensor nearest = argmin(squared_distances(points, centres), 1).eval();
  const Tensor totals = zeros_like(centres).index_add_(0, nearest, points);
  const Tensor counts = sum(nearest.unsqueeze(1) == arange(centres.size(0)), 0).unsqueeze(1);
  return where(counts > 0, totals / counts, centres);
}

Tensor kmeans(const Tensor& points, int64_t count) {
  constexpr int kMaxRounds = 100;
  Tensor centres = spread_out_centres(points, count);
  for (int round = 1; round <= kMaxRounds; ++round) {
    const Tensor better = improve(points, centres);
    const float shift = amax(norm(better - centres, 2, 1)).item<float>();
    std::printf("round %d: the centres moved by at most %.4f\n", round, shift);
    centres = better;
    if (shift == 0) break;
  }
  return centres;
}

}  // namespace

int main() {
  return example::run([] {
    // A cloud of points around each corner of a cube.
    constexpr int64_t kClouds = 8, kPoints = 80'000;
    Generator random(7);
    const Tensor corners = 12.0 * ((arange(kClouds).unsqueeze(1) >> arange(3)) & 1);
    const Tensor points =
        (corners.repeat({kPoints / kClouds, 1}) + randn({kPoints, 3}, random)).eval();

    const Tensor centres = kmeans(points, kClouds);

    const float miss = sqrt(amax(amin(squared_distances(corners, centres), 1))).item<float>();
    std::printf("every corner has a centre within %.4f\n", miss);
    example::check(miss < 0.1F, "every cloud was found");
  });
}
