// Random factors, and comparing results bit for bit.
#pragma once

#include <cstdlib>
#include <cstring>

#include "support/backends.hpp"
#include "support/random.hpp"

namespace sinter::test {

/// `usual`, or SINTER_TEST_ROUNDS times as many for a longer search.
inline int rounds(int usual) {
  const char* factor = std::getenv("SINTER_TEST_ROUNDS");
  return factor ? usual * std::atoi(factor) : usual;
}

inline Tensor noise(const IntList& sizes, DType dtype = DType::Float32) {
  const Tensor x = randn(sizes, DType::Float64);
  if (is_floating_point(dtype)) return x.to(dtype).eval();
  return (x * 40).to(DType::Int64).to(dtype).eval();
}

/// By rows, by columns, with a margin or with gaps.
inline Tensor any_matrix(Random& random, int64_t rows, int64_t columns, DType dtype) {
  switch (random.below(7)) {
    case 0:
    case 1: return noise({columns, rows}, dtype).t();
    case 2: return noise({rows, columns + 5}, dtype).slice(1, 3, columns + 3);
    case 3: return noise({rows, columns, 2}, dtype).select(2, 1);
    default: return noise({rows, columns}, dtype);
  }
}

inline ::testing::AssertionResult has_bits_of(const Tensor& got, const Tensor& wanted) {
  const Tensor a = got.eval().contiguous(), b = wanted.eval().contiguous();
  if (a.dtype() == b.dtype() && std::ranges::equal(a.sizes(), b.sizes()) &&
      std::memcmp(a.data<void>(), b.data<void>(), a.numel() * element_size(a.dtype())) == 0)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "got " << a << "\nwanted " << b;
}

}  // namespace sinter::test
