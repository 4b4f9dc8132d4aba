#pragma once

#include <sinter/sinter.hpp>

namespace sinter::test {

/// Small integers, whose sums of products are exact in any order.
inline Tensor pattern(const IntList& sizes, DType dtype = DType::Float32) {
  const Tensor places = arange(empty(sizes).numel()).view(sizes);
  return (places * places % 13 % 7 - 3).to(dtype).eval();
}

}  // namespace sinter::test
