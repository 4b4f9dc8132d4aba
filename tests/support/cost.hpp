#pragma once

#include <ostream>

#include "support/backends.hpp"

namespace sinter::test {

struct Cost {
  uint64_t kernels, buffers;
  bool operator==(const Cost&) const = default;
  friend void PrintTo(const Cost& cost, std::ostream* out) {
    *out << cost.kernels << " kernels and " << cost.buffers << " buffers";
  }
};

template <class Work>
Cost cost_of(Work work) {
  reset_stats();
  work();
  return {launches(), stats().buffers_allocated};
}

}  // namespace sinter::test
