#pragma once

#include <utility>
#include <vector>

#include "support/backends.hpp"
#include "support/cost.hpp"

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

inline Cost cost_to_evaluate(const Tensor& t) {
  return cost_of([&] { t.eval(); });
}

}  // namespace sinter::test
