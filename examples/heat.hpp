// The heat equation on a square plate whose edges are held at zero, by explicit finite differences.
#pragma once

#include <cstdint>
#include <sinter/sinter.hpp>

namespace heat {

/// Diffusivity times time step over squared grid spacing. Above 0.25 the scheme is unstable.
inline constexpr double kRate = 0.2;

/// All but the outermost cells, as a view moved by some rows and columns.
inline sinter::View inner(const sinter::Tensor& field, int64_t down = 0, int64_t right = 0) {
  return field.narrow(0, 1 + down, field.size(0) - 2).narrow(1, 1 + right, field.size(1) - 2);
}

/// Writes the inner cells of `next`, one time step after `now`, in one kernel.
inline void step(const sinter::Tensor& now, const sinter::Tensor& next) {
  const auto around = inner(now, -1, 0) + inner(now, 1, 0) + inner(now, 0, -1) + inner(now, 0, 1);
  inner(next) = inner(now) + kRate * (around - 4 * inner(now));
}

/// A cold plate with a hot ring and a hot bar on it.
inline sinter::Tensor first_field(int64_t size) {
  const sinter::Tensor x = sinter::linspace(-1, 1, size), y = x.unsqueeze(1);
  const auto ring = abs(hypot(x + 0.25, y + 0.2) - 0.4) < 0.08;
  const auto bar = (abs(x - 0.3) < 0.5) & (abs(y - 0.55) < 0.06);
  return (ring | bar).to(sinter::DType::Float32);
}

}  // namespace heat
