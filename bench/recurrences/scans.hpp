// The recurrences of loops.hpp as a user of sinter writes them.
#pragma once

#include <sinter/tensor.hpp>

namespace recurrences {

/// Each coefficient has one element for each channel.
struct FilterBank {
  sinter::Tensor b0, b1, b2, a1, a2;

  /// The samples of `x` lie along `dim`.
  sinter::Tensor filter(const sinter::Tensor& x, int64_t dim) const;
};

sinter::Tensor rollout(const sinter::Tensor& map, const sinter::Tensor& push_x,
                       const sinter::Tensor& push_y);

}  // namespace recurrences
