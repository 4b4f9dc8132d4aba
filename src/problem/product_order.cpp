#include "problem/product_order.hpp"

#include <algorithm>
#include <cstdlib>

namespace sinter::problem {
namespace {

constexpr int64_t kFewestDealtTerms = 32, kMostVectors = 4;

// Whether `matrix` has contiguous rows of terms that do not overlap, and `vectors` has few rows.
bool is_matrix_times_vectors(const Layout& matrix, const Layout& vectors, uint64_t dims) {
  int64_t terms = 1, rows = 1, count = 1, least_stride = INT64_MAX;
  for (size_t d = matrix.rank(); d-- > 0;) {
    const int64_t size = matrix.sizes[d], stride = matrix.strides[d];
    if (dims >> d & 1) {
      if (size > 1 && stride != terms) return false;
      terms *= size;
      continue;
    }
    if (vectors.sizes[d] == 1) rows *= size;
    if (size == 1) count *= vectors.sizes[d];
    if (size > 1 && stride != 0) least_stride = std::min(least_stride, std::abs(stride));
  }
  return terms >= kFewestDealtTerms && least_stride >= terms &&
         count <= std::min(rows, kMostVectors);
}

}  // namespace

ProductOrder product_order(const Layout& left, const Layout& right, uint64_t dims) {
  return is_matrix_times_vectors(left, right, dims) || is_matrix_times_vectors(right, left, dims)
             ? ProductOrder::Dealt
             : ProductOrder::Serial;
}

}  // namespace sinter::problem
