#pragma once

#include <cstddef>
#include <cstdint>

#include "support/check.hpp"

namespace sinter::rules {

/// `dim` counted from the front. A tensor of zero dimensions answers to 0 and -1.
inline size_t wrap_dim(const char* op, int64_t dim, size_t rank) {
  const auto count = static_cast<int64_t>(rank == 0 ? 1 : rank);
  SINTER_CHECK(dim >= -count && dim < count, IndexError,
               "{}: dimension {} is out of range; expected one from {} to {}", op, dim, -count,
               count - 1);
  return static_cast<size_t>(dim < 0 ? dim + count : dim);
}

}  // namespace sinter::rules
