// Written for speed: the sizes are constants, nothing aliases, and the inner loops vectorize.
#include "loops.hpp"

#include <algorithm>
#include <cstddef>

namespace recurrences {
namespace {

// The coefficients of one channel are `pitch` apart.
template <size_t kChannels>
void biquads(const float* __restrict k, size_t pitch, const float* __restrict x,
             float* __restrict y) {
  const float *b0 = k, *b1 = b0 + pitch, *b2 = b1 + pitch, *a1 = b2 + pitch, *a2 = a1 + pitch;
  alignas(64) float s1[kChannels] = {}, s2[kChannels] = {};
  for (int t = 0; t < kSamples; ++t, x += kChannels, y += kChannels) {
#pragma GCC unroll 1  // unrolled first, a short loop would not be vectorized
    for (size_t c = 0; c < kChannels; ++c) {
      const float in = x[c], out = b0[c] * in + s1[c];
      s1[c] = b1[c] * in - a1[c] * out + s2[c];
      s2[c] = b2[c] * in - a2[c] * out;
      y[c] = out;
    }
  }
}

void samples_first(int channels, const float* k, const float* x, float* y) {
  const auto loop = channels == 1    ? biquads<1>
                    : channels == 8  ? biquads<8>
                    : channels == 64 ? biquads<64>
                                     : biquads<1024>;
  loop(k, channels, x, y);
}

void channels_first(int channels, const float* k, const float* x, float* y) {
  for (int c = 0; c < channels; ++c, x += kSamples, y += kSamples)
    biquads<1>(k + c, channels, x, y);
}

int cell_of(float position) {
  return static_cast<int>(std::min(std::max(position, 0.0f), float{kMapSide - 1}));
}

void rollout(const float* __restrict map, const float* __restrict push_x,
             const float* __restrict push_y, float* __restrict costs) {
  alignas(64) float x[kTrajectories], y[kTrajectories], vx[kTrajectories] = {},
                                                        vy[kTrajectories] = {};
  std::ranges::fill(x, kMapSide / 2.0f);
  std::ranges::fill(y, kMapSide / 2.0f);
  std::fill_n(costs, kTrajectories, 0.0f);
  for (int t = 0; t < kSteps; ++t, push_x += kTrajectories, push_y += kTrajectories) {
    for (int i = 0; i < kTrajectories; ++i) {
      const float ax = push_x[i], ay = push_y[i];
      vx[i] = kDrag * vx[i] + kTimeStep * ax;
      vy[i] = kDrag * vy[i] + kTimeStep * ay;
      x[i] += kTimeStep * vx[i];
      y[i] += kTimeStep * vy[i];
      costs[i] =
          costs[i] + map[cell_of(y[i]) * kMapSide + cell_of(x[i])] + kEffort * (ax * ax + ay * ay);
    }
  }
}

}  // namespace

const Loops LOOPS = {samples_first, channels_first, rollout};

}  // namespace recurrences
