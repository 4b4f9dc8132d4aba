#pragma once

#include <utility>
#include <vector>

#include "support/backends.hpp"

namespace sinter::test {

inline std::vector<float> floats(const TensorLike& t) { return t.to_vector<float>(); }

/// Evaluated, and filled with small whole numbers that differ from each neighbour's.
inline Tensor sample(const IntList& sizes, DType dtype = DType::Float32) {
  Tensor whole = empty(sizes, DType::Int32);
  whole.write<int32_t>([&](int32_t* first) {
    for (int64_t i = 0; i < whole.numel(); ++i) first[i] = static_cast<int32_t>(i * 7 % 23);
  });
  return whole.to(dtype).eval();
}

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

inline Cost cost_to_evaluate(const Tensor& t) {
  return cost_of([&] { t.eval(); });
}

}  // namespace sinter::test
