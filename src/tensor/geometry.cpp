#include "tensor/geometry.hpp"

#include <algorithm>

#include "graph/graph.hpp"
#include "rules/dims.hpp"

namespace sinter::detail {

Geometry::Geometry(const char* op_name, const TensorLike& base)
    : Geometry(op_name, base, graph::layout_of(op_name, base)) {}

Geometry::Geometry(const char* op_name, const TensorLike& base, const Layout& layout)
    : op(op_name),
      sizes(layout.sizes),
      strides(layout.strides),
      offset(base.storage_offset()),
      base_(base) {}

size_t Geometry::existing_dim(int64_t dim) const {
  SINTER_CHECK(rank() > 0, IndexError,
               "{}: the tensor has no dimensions; read it with item(), or add one with unsqueeze()",
               op);
  return rules::wrap_dim(op, dim, rank());
}

void Geometry::select(size_t dim, int64_t index, int64_t named) {
  const int64_t size = sizes[dim];
  SINTER_CHECK(index >= -size && index < size, IndexError,
               "{}: index {} is out of range for dimension {} of size {}", op, index, named, size);
  skip(dim, index < 0 ? index + size : index);
  erase_dim(dim);
}

void Geometry::slice(size_t dim, std::optional<int64_t> start, std::optional<int64_t> end,
                     int64_t step) {
  SINTER_CHECK(step > 0, ValueError, "{}: the step {} is not positive; to reverse, use flip()", op,
               step);
  const int64_t size = sizes[dim];
  const auto bound = [&](int64_t index, int64_t lowest) {
    return std::clamp(index < 0 ? index + size : index, lowest, size);
  };
  const int64_t first = bound(start.value_or(0), 0), limit = bound(end.value_or(size), first);
  skip(dim, first);
  sizes[dim] = limit == first ? 0 : (limit - first - 1) / step + 1;
  strides[dim] = scaled_stride(dim, step);
}

void Geometry::insert_dim(size_t dim) {
  strides.insert(dim, dim < rank() ? scaled_stride(dim, sizes[dim]) : 1);
  sizes.insert(dim, 1);
}

void Geometry::erase_dim(size_t dim) {
  sizes.erase(dim);
  strides.erase(dim);
}

// Only a view without elements can go far enough to overflow.
void Geometry::skip(size_t dim, int64_t count) {
  const int64_t distance = scaled_stride(dim, count);
  SINTER_CHECK(distance <= kMaxExtent - offset, LimitError,
               "{}: a storage offset of {} + {} is too large", op, offset, distance);
  offset += distance;
}

int64_t Geometry::scaled_stride(size_t dim, int64_t factor) const {
  int64_t product = 0;
  SINTER_CHECK(!__builtin_mul_overflow(strides[dim], factor, &product), LimitError,
               "{}: {} times the stride {} is too large", op, factor, strides[dim]);
  return product;
}

View Geometry::view() const { return view(base_.dtype()); }

View Geometry::view(DType dtype) const {
  return View(graph::view_of(base_, make_layout(op, sizes, strides), offset, dtype));
}

LayoutRef given_layout(const char* op, const IntList& sizes, const IntList& strides) {
  SINTER_CHECK(std::ranges::all_of(strides, [](int64_t stride) { return stride >= 0; }), ShapeError,
               "{}: strides {} hold a negative one; to reverse, use flip()", op, strides);
  return make_layout(op, sizes, strides);
}

}  // namespace sinter::detail
