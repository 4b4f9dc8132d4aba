#include "plan/reduction_order.hpp"

#include <algorithm>
#include <cstdlib>

#include "support/integers.hpp"

namespace sinter::plan {
namespace {

constexpr int64_t kLanesRun = 1024, kSerialRun = 16, kMaxChunks = 256;
// The least number of elements in a chunk, which keeps the chunks' totals small beside the data.
constexpr int64_t kLanesChunkElements = 16384, kSerialChunkElements = 256;

struct Level {
  int64_t dim;
  Order order;
};

// A broadcast dimension counts as outermost.
IntList innermost_first(const Layout& layout) {
  IntList dims;
  for (size_t d = layout.rank(); d-- > 0;)
    if (layout.sizes[d] > 1) dims.push_back(static_cast<int64_t>(d));
  if (!layout.contiguous)
    std::ranges::sort(dims, {}, [&](size_t d) {
      return std::pair(static_cast<uint64_t>(std::abs(layout.strides[d])) - 1, layout.rank() - d);
    });
  return dims;
}

runtime::PooledVector<Level> choose_levels(const Layout& layout, uint64_t reduced) {
  const IntList dims = innermost_first(layout);
  const auto is_reduced = [&](size_t d) { return (reduced >> d & 1) != 0; };
  runtime::PooledVector<Level> levels;
  size_t i = 0;
  for (int64_t unrolled = 1; i < dims.size(); ++i) {
    const int64_t size = layout.sizes[dims[i]];
    if (size > (is_reduced(dims[i]) ? kMaxUnrolledTerms : kMaxUnrolledChannels)) break;
    unrolled *= size;
    if (unrolled > kVectorWorthy || layout.numel / unrolled < kVectorWorthy) break;
    if (is_reduced(dims[i])) levels.push_back({dims[i], Order::Unrolled});
  }
  const size_t vector_dim = i;
  for (; i < dims.size(); ++i)
    if (is_reduced(dims[i]))
      levels.push_back({dims[i], i == vector_dim ? Order::Lanes : Order::Serial});
  return levels;
}

}  // namespace

bool order_matters(DType dtype, kernel::Combine combine) {
  return (is_floating_point(dtype) || is_complex(dtype)) &&
         (combine == kernel::Combine::Sum || combine == kernel::Combine::Product);
}

DType total_dtype(DType dtype, kernel::Combine combine) {
  if (!order_matters(dtype, combine)) return dtype;
  return is_complex(dtype) ? DType::Complex128 : DType::Float64;
}

runtime::PooledVector<Recipe> reduction_levels(const Layout& operand, DType dtype,
                                               kernel::Combine combine, uint64_t dims) {
  runtime::PooledVector<Recipe> recipes;
  int64_t elements_per_term = 1;
  for (const auto [dim, order] : choose_levels(operand, dims)) {
    const int64_t size = operand.sizes[dim];
    const bool lanes = order == Order::Lanes;
    const int64_t least =
        ceil_div(lanes ? kLanesChunkElements : kSerialChunkElements, elements_per_term);
    const int64_t chunk = std::max(least, ceil_div(size, kMaxChunks));
    const int64_t run = lanes ? kLanesRun : std::min(chunk, kSerialRun);
    recipes.push_back({.kind = Kind::Reduce,
                       .dtype = order == Order::Unrolled ? dtype : total_dtype(dtype, combine),
                       .combine = combine,
                       .order = order,
                       .dim = static_cast<uint8_t>(dim),
                       .run = static_cast<uint16_t>(run),
                       .chunk = round_up(chunk, run)});
    elements_per_term *= size;
  }
  if (!recipes.empty()) recipes.back().dtype = dtype;
  return recipes;
}

}  // namespace sinter::plan
