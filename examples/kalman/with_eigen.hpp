// The same filters as a loop over Eigen's matrices of fixed size.
#pragma once

#include <cstdint>

/// All matrices are row-major.
struct EigenModel {
  const float *F, *Q, *H, *R;
};

/// One step of `count` filters, in place.
void step_with_eigen(const EigenModel& model, int64_t count, const float* measurements,
                     float* states, float* covariances);
