#include "rules/broadcast.hpp"

#include <algorithm>

#include "rules/formats.hpp"
#include "support/check.hpp"

namespace sinter::rules {
namespace {

using Operands = std::span<const Layout* const>;

// When no operand is broadcast, a format or a dense layout that all of them share is kept.
LayoutRef shared_layout(const char* op, Operands operands, const IntList& sizes) {
  const auto all = [&](auto holds) { return std::ranges::all_of(operands, holds); };
  if (!all([&](const Layout* x) { return x ? x->sizes == sizes : sizes.empty(); })) return {};
  if (all([](const Layout* x) { return !x || x->contiguous; })) return make_layout(op, sizes);
  if (all([](const Layout* x) { return is_contiguous(*x, MemoryFormat::ChannelsLast); }))
    return format_layout(op, sizes, MemoryFormat::ChannelsLast);
  if (all([&](const Layout* x) { return x->dense && x->strides == operands[0]->strides; }))
    return LayoutRef(operands[0]);
  return {};
}

// The stride of `operand` along the result's dimension `dim`.
int64_t broadcast_stride(const Layout& operand, const IntList& sizes, size_t dim) {
  const size_t missing = sizes.size() - operand.rank();
  if (dim < missing || operand.sizes[dim - missing] != sizes[dim]) return 0;
  return operand.strides[dim - missing];
}

}  // namespace

IntList broadcast_sizes(const char* op, const IntList& a, const IntList& b) {
  IntList sizes = a.size() >= b.size() ? a : b;
  for (size_t back = 1; back <= std::min(a.size(), b.size()); ++back) {
    const int64_t m = a[a.size() - back], n = b[b.size() - back];
    SINTER_CHECK(m == n || m == 1 || n == 1, ShapeError,
                 "{}: sizes {} and {} do not broadcast: at dimension {}, {} and {} differ and "
                 "neither is 1",
                 op, a, b, sizes.size() - back, m, n);
    sizes[sizes.size() - back] = m == 1 ? n : m;
  }
  return sizes;
}

bool broadcasts_to(const IntList& sizes, const IntList& target) {
  return sizes.size() <= target.size() &&
         std::equal(sizes.begin(), sizes.end(), target.end() - sizes.size(),
                    [](int64_t size, int64_t wanted) { return size == 1 || size == wanted; });
}

LayoutRef elementwise_layout(const char* op, Operands operands) {
  IntList sizes;
  for (const Layout* operand : operands)
    if (operand) sizes = broadcast_sizes(op, sizes, operand->sizes);
  if (LayoutRef shared = shared_layout(op, operands, sizes)) return shared;

  const IntList order = sort_dims(sizes.size(), [&](size_t inner, size_t outer) {
    for (const Layout* operand : operands) {
      if (!operand) continue;
      const int verdict = compare_dims(broadcast_stride(*operand, sizes, inner), sizes[inner],
                                       broadcast_stride(*operand, sizes, outer), sizes[outer]);
      if (verdict != 0) return verdict;
    }
    return 0;
  });
  if (std::ranges::is_sorted(order)) return make_layout(op, sizes);
  return make_layout(op, sizes, dense_strides(sizes, order, EmptyDims::Collapse));
}

}  // namespace sinter::rules
