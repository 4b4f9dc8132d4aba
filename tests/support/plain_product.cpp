#include "support/plain_product.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace sinter::test {
namespace {

template <class T>
T run_of(const T* a, const T* b, int64_t terms, int chains) {
  std::array<T, 16> sums{};
  for (int64_t k = 0; k < terms; ++k) {
    T& sum = sums[k % chains];
    if constexpr (std::is_integral_v<T>)
      sum += a[k] * b[k];
    else
      sum = std::fma(a[k], b[k], sum);
  }
  for (int half = chains / 2; half > 0; half /= 2)
    for (int i = 0; i < half; ++i) sums[i] += sums[i + half];
  return sums[0];
}

template <class T>
T dot_of(const T* a, const T* b, int64_t terms, int chains) {
  constexpr int64_t kChunk = 16384;
  const int64_t run = int64_t{256} * chains;
  std::conditional_t<std::is_integral_v<T>, T, double> total = 0;
  for (int64_t first = 0; first < terms; first += kChunk) {
    T chunk = 0;
    for (int64_t k = first; k < std::min(first + kChunk, terms); k += run)
      chunk += run_of(a + k, b + k, std::min(run, terms - k), chains);
    total += chunk;
  }
  return static_cast<T>(total);
}

template <class T>
Tensor product_of(const Tensor& a, const Tensor& b, bool deals_terms) {
  const Tensor rows = a.contiguous(), columns = b.t().contiguous();
  const T *left = rows.data<T>(), *right = columns.data<T>();
  const int64_t m = a.size(0), terms = a.size(1), n = b.size(1);
  return empty({m, n}, a.dtype()).write<T>([&](T* out) {
    for (int64_t i = 0; i < m; ++i)
      for (int64_t j = 0; j < n; ++j)
        *out++ =
            dot_of(left + i * terms, right + j * terms, terms, deals_terms ? 64 / sizeof(T) : 1);
  });
}

}  // namespace

Tensor plain_product(const Tensor& a, const Tensor& b, bool deals_terms) {
  if (a.dtype() == DType::Int64) return product_of<int64_t>(a, b, deals_terms);
  return a.dtype() == DType::Float32 ? product_of<float>(a, b, deals_terms)
                                     : product_of<double>(a, b, deals_terms);
}

}  // namespace sinter::test
