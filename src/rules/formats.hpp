// Memory formats, and the order of a layout's dimensions. An order lists the outermost first.
#pragma once

#include <sinter/options.hpp>
#include <utility>

#include "rules/layout.hpp"

namespace sinter::rules {

/// Preserve asks the same as Contiguous.
bool is_contiguous(const Layout& layout, MemoryFormat format);

IntList row_major_order(size_t rank);

/// The dimensions by falling stride. Where sizes of 1 leave it open, a format's own order is taken.
IntList dim_order(const Layout& layout);

/// The format that the strides resemble, dense or not.
MemoryFormat suggest_memory_format(const Layout& layout);

/// Throws, naming `op`, if the format is Preserve or needs another rank.
LayoutRef format_layout(const char* op, const IntList& sizes, MemoryFormat format);

/// The layout of a copy in `format`. Preserve keeps a dense layout exactly, and of any other the
/// order of dimensions.
LayoutRef layout_like(const char* op, const Layout& layout,
                      MemoryFormat format = MemoryFormat::Preserve);

/// Whether a size of 0 makes the strides outside it 0, or counts as 1. PyTorch does both.
enum class EmptyDims { Collapse, CountAsOne };
IntList dense_strides(const IntList& sizes, const IntList& order, EmptyDims empty);

/// Positive if the first dimension belongs outside the second, negative if inside, and 0 if these
/// strides do not tell.
inline int compare_dims(int64_t stride, int64_t size, int64_t other_stride, int64_t other_size) {
  if (stride == 0 || other_stride == 0) return 0;
  if (stride != other_stride) return stride < other_stride ? -1 : 1;
  return size > other_size ? 1 : 0;
}

/// Orders dimensions by `compare(inner, outer)`, which answers as `compare_dims` does. That is no
/// strict weak order, so the result depends on the algorithm: PyTorch's insertion sort, from the
/// innermost dimension out, which steps over undecided pairs.
template <class Compare>
IntList sort_dims(size_t rank, Compare compare) {
  IntList order = row_major_order(rank);
  for (size_t next = rank; next-- > 0;) {
    size_t moving = next;
    for (size_t inner = next + 1; inner < rank; ++inner) {
      const int verdict = compare(order[inner], order[moving]);
      if (verdict < 0) break;
      if (verdict == 0) continue;
      std::swap(order[inner], order[moving]);
      moving = inner;
    }
  }
  return order;
}

}  // namespace sinter::rules
