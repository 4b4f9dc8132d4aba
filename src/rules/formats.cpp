#include "rules/formats.hpp"

#include <algorithm>

#include "support/check.hpp"

namespace sinter::rules {
namespace {

size_t rank_of(MemoryFormat channels_last) {
  return channels_last == MemoryFormat::ChannelsLast ? 4 : 5;
}

IntList channels_last_order(size_t rank) {
  return rank == 4 ? IntList{0, 2, 3, 1} : IntList{0, 2, 3, 4, 1};
}

IntList order_by_strides(const Layout& layout) {
  return sort_dims(layout.rank(), [&](size_t inner, size_t outer) {
    return compare_dims(layout.strides[inner], layout.sizes[inner], layout.strides[outer],
                        layout.sizes[outer]);
  });
}

// Whether the strides rise in the channels-last order. An ambiguous layout counts as row-major.
bool resembles_channels_last(const Layout& layout) {
  const IntList order = channels_last_order(layout.rank());
  int64_t reached = layout.strides[1];
  if (reached == 0) return false;
  for (size_t i = order.size(); i-- > 0;) {
    const int64_t size = layout.sizes[order[i]], stride = layout.strides[order[i]];
    if (size == 0 || stride < reached) return false;
    if (order[i] == 0 && reached == layout.strides[1]) return false;
    reached = stride * size;
  }
  return true;
}

}  // namespace

bool is_contiguous(const Layout& layout, MemoryFormat format) {
  if (format == MemoryFormat::Preserve || format == MemoryFormat::Contiguous)
    return layout.contiguous;
  if (layout.rank() != rank_of(format)) return false;
  const IntList dense =
      dense_strides(layout.sizes, channels_last_order(layout.rank()), EmptyDims::Collapse);
  for (size_t dim = 0; dim < layout.rank(); ++dim)
    if (layout.sizes[dim] != 1 && layout.strides[dim] != dense[dim]) return false;
  return true;
}

IntList row_major_order(size_t rank) {
  IntList order;
  for (size_t dim = 0; dim < rank; ++dim) order.push_back(static_cast<int64_t>(dim));
  return order;
}

IntList dim_order(const Layout& layout) {
  if (layout.contiguous) return row_major_order(layout.rank());
  if (is_contiguous(layout, MemoryFormat::ChannelsLast)) return channels_last_order(4);
  return order_by_strides(layout);
}

MemoryFormat suggest_memory_format(const Layout& layout) {
  if ((layout.rank() != 4 && layout.rank() != 5) || !resembles_channels_last(layout))
    return MemoryFormat::Contiguous;
  return layout.rank() == 4 ? MemoryFormat::ChannelsLast : MemoryFormat::ChannelsLast3d;
}

LayoutRef format_layout(const char* op, const IntList& sizes, MemoryFormat format) {
  if (format == MemoryFormat::Contiguous) return make_layout(op, sizes);
  SINTER_CHECK(format != MemoryFormat::Preserve, ValueError,
               "{}: MemoryFormat::Preserve has no layout to preserve here; name a format", op);
  SINTER_CHECK(sizes.size() == rank_of(format), ShapeError,
               "{}: MemoryFormat::{} needs {} dimensions, but the sizes are {}", op,
               format == MemoryFormat::ChannelsLast ? "ChannelsLast" : "ChannelsLast3d",
               rank_of(format), sizes);
  return make_layout(op, sizes,
                     dense_strides(sizes, channels_last_order(sizes.size()), EmptyDims::Collapse));
}

LayoutRef layout_like(const char* op, const Layout& layout, MemoryFormat format) {
  if (format != MemoryFormat::Preserve) return format_layout(op, layout.sizes, format);
  if (layout.dense) return LayoutRef(&layout);
  const IntList order = order_by_strides(layout);
  return make_layout(op, layout.sizes, dense_strides(layout.sizes, order, EmptyDims::CountAsOne));
}

// A product that overflows wraps here, and make_layout then refuses the sizes.
IntList dense_strides(const IntList& sizes, const IntList& order, EmptyDims empty) {
  IntList strides = sizes;
  uint64_t stride = 1;
  for (size_t i = order.size(); i-- > 0;) {
    const int64_t size = sizes[order[i]];
    strides[order[i]] = static_cast<int64_t>(stride);
    if (size != 0 || empty == EmptyDims::Collapse) stride *= static_cast<uint64_t>(size);
  }
  return strides;
}

}  // namespace sinter::rules
