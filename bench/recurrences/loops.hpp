// The recurrences as plain C++ loops.
#pragma once

namespace recurrences {

inline constexpr int kSamples = 4800;
inline constexpr int kSteps = 56, kTrajectories = 2000, kMapSide = 256;
inline constexpr float kTimeStep = 0.05f, kDrag = 0.98f, kEffort = 0.01f;

/// `k` is [5, channels], and holds b0, b1, b2, a1 and a2. Every filter starts at rest.
using Biquads = void (*)(int channels, const float* k, const float* x, float* y);

struct Loops {
  Biquads samples_first;   ///< `x` and `y` are [kSamples, channels], for 1, 8, 64 or 1,024 of them
  Biquads channels_first;  ///< they are [channels, kSamples]
  /// The pushes are [kSteps, kTrajectories], and the map is [kMapSide, kMapSide].
  void (*rollout)(const float* map, const float* push_x, const float* push_y, float* costs);
};

/// The first rounds after each operation, as sinter does. The second may use fma.
extern const Loops kStrict, kContracted;

}  // namespace recurrences
