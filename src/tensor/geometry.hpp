// The metadata of a view while it is worked out. It is inline, since a view takes no longer than a
// dozen calls do.
#pragma once

#include <algorithm>
#include <optional>
#include <sinter/tensor.hpp>

#include "graph/graph.hpp"
#include "rules/dims.hpp"
#include "rules/layout.hpp"

namespace sinter::detail {

/// `dim` counted from the front; throws if there are no dimensions.
inline size_t existing_dim(const char* op, int64_t dim, size_t rank) {
  SINTER_CHECK(rank > 0, IndexError,
               "{}: the tensor has no dimensions; read it with item(), or add one with unsqueeze()",
               op);
  return rules::wrap_dim(op, dim, rank);
}

/// `index` counted from the front. An error calls the dimension `named`.
inline int64_t wrap_index(const char* op, int64_t index, int64_t size, int64_t named) {
  SINTER_CHECK(index >= -size && index < size, IndexError,
               "{}: index {} is out of range for dimension {} of size {}", op, index, named, size);
  return index < 0 ? index + size : index;
}

/// What a slice takes of a dimension.
struct Sliced {
  int64_t first, count;

  Sliced(const char* op, int64_t size, std::optional<int64_t> start, std::optional<int64_t> end,
         int64_t step) {
    SINTER_CHECK(step > 0, ValueError, "{}: the step {} is not positive; to reverse, use flip()",
                 op, step);
    const auto bound = [&](int64_t index, int64_t lowest) {
      return std::clamp(index < 0 ? index + size : index, lowest, size);
    };
    first = bound(start.value_or(0), 0);
    count = bound(end.value_or(size), first) - first;
    if (step > 1 && count > 0) count = (count - 1) / step + 1;
  }
};

inline int64_t scaled(const char* op, int64_t stride, int64_t factor) {
  int64_t product = 0;
  SINTER_CHECK(!__builtin_mul_overflow(stride, factor, &product), LimitError,
               "{}: {} times the stride {} is too large", op, factor, stride);
  return product;
}

/// `count` strides on from `offset`. Only a view without elements can go far enough to overflow.
inline int64_t skipped(const char* op, int64_t offset, int64_t stride, int64_t count) {
  const int64_t distance = scaled(op, stride, count);
  SINTER_CHECK(distance <= kMaxExtent - offset, LimitError,
               "{}: a storage offset of {} + {} is too large", op, offset, distance);
  return offset + distance;
}

/// Sizes, strides and an offset over the storage of a base. `op` names the user's call in errors.
struct Geometry {
  /// Starts as that of `base`, which must outlive it.
  Geometry(const char* op_name, const TensorLike& base)
      : Geometry(op_name, base, graph::layout_of(op_name, base)) {}

  size_t rank() const { return sizes.size(); }
  size_t existing_dim(int64_t dim) const { return detail::existing_dim(op, dim, rank()); }

  /// An error calls the dimension `named`.
  void select(size_t dim, int64_t index, int64_t named) {
    skip(dim, wrap_index(op, index, sizes[dim], named));
    erase_dim(dim);
  }
  void slice(size_t dim, const Sliced& taken, int64_t step) {
    skip(dim, taken.first);
    sizes[dim] = taken.count;
    strides[dim] = scaled_stride(dim, step);
  }
  void insert_dim(size_t dim) {
    strides.insert(dim, dim < rank() ? scaled_stride(dim, sizes[dim]) : 1);
    sizes.insert(dim, 1);
  }
  void erase_dim(size_t dim) {
    sizes.erase(dim);
    strides.erase(dim);
  }

  /// Moves the first element on by `count` along `dim`.
  void skip(size_t dim, int64_t count) { offset = skipped(op, offset, strides[dim], count); }
  int64_t scaled_stride(size_t dim, int64_t factor) const {
    return scaled(op, strides[dim], factor);
  }

  LayoutRef layout() const { return make_layout(op, sizes, strides); }
  View view() const { return view(Metadata::dtype(base_)); }
  View view(DType dtype) const { return graph::view_of(base_, *layout(), offset, dtype); }

  const char* op;
  IntList sizes, strides;
  int64_t offset;

 private:
  Geometry(const char* op_name, const TensorLike& base, const Layout& own)
      : op(op_name),
        sizes(own.sizes),
        strides(own.strides),
        offset(base.storage_offset()),
        base_(base) {}

  const TensorLike& base_;
};

/// `make_layout` for strides that the user gave, which cannot be negative.
LayoutRef given_layout(const char* op, const IntList& sizes, const IntList& strides);

}  // namespace sinter::detail
