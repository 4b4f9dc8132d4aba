#pragma once

#include "rules/layout.hpp"

namespace sinter::graph {

/// Calls `visit(offset, count, stride)` for runs of elements that together are in row-major order.
template <class Visit>
void for_each_run(const Layout& layout, Visit visit) {
  if (layout.numel == 0) return;
  if (layout.contiguous) return visit(int64_t{0}, layout.numel, int64_t{1});
  size_t last = layout.rank() - 1;
  while (layout.sizes[last] == 1) --last;
  IntList index = IntList::filled(last, 0);
  for (int64_t offset = 0;;) {
    visit(offset, layout.sizes[last], layout.strides[last]);
    size_t d = last;
    for (; d > 0 && ++index[d - 1] == layout.sizes[d - 1]; --d) {
      offset -= (layout.sizes[d - 1] - 1) * layout.strides[d - 1];
      index[d - 1] = 0;
    }
    if (d == 0) return;
    offset += layout.strides[d - 1];
  }
}

/// Copies the elements of `size` bytes at `first` to `out`, in row-major order.
void pack(const char* first, const Layout& layout, int64_t size, char* out);

}  // namespace sinter::graph
