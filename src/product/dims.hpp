// Several dimensions of a product that are gone through as one.
#pragma once

#include <cstdint>

#include "runtime/allocator.hpp"

namespace sinter::product {

/// A dimension, with its stride in each factor and in the result.
struct Dim {
  int64_t size = 1, left = 0, right = 0, out = 0;
};

/// One of the strides of a Dim.
using Side = int64_t Dim::*;

/// Outermost first. An index counts through all of them in row-major order.
class Dims {
 public:
  /// Adds an inner one, which merges with the one before if all sides go on from it to that.
  void add(const Dim& dim);

  const runtime::PooledVector<Dim>& all() const { return dims_; }
  int64_t count() const { return count_; }
  Dim inner() const { return dims_.empty() ? Dim{1, 1, 1, 1} : dims_.back(); }
  /// Whether the side moves by one stride from each index to the next.
  bool is_even(Side side) const;
  bool is_contiguous(Side side) const { return inner().*side == 1 && is_even(side); }

  int64_t offset(Side side, int64_t index) const;
  /// Writes the offsets of `count` indices from `first` on.
  void list(Side side, int64_t first, int64_t count, int64_t* offsets) const;

 private:
  runtime::PooledVector<Dim> dims_;
  int64_t count_ = 1;
};

/// Some indices of one side: index i is at `base + table[i]`.
struct Offsets {
  int64_t base;
  const int64_t* table;
  int64_t count;
  int64_t stride;  ///< of the innermost dimension
  bool is_even;

  int64_t operator[](int64_t i) const { return base + table[i]; }
  Offsets part(int64_t first, int64_t length) const {
    return {base, table + first, length, stride, is_even};
  }

  /// Calls `visit(first, length)` with each stretch that moves by `stride`.
  template <class Visit>
  void for_each_stretch(Visit visit) const {
    for (int64_t first = 0, end = 0; first < count; first = end) {
      end = is_even ? count : first + 1;
      while (end < count && table[end] == table[end - 1] + stride) ++end;
      visit(first, end - first);
    }
  }
};

/// Makes Offsets, and keeps their table from one request to the next.
class OffsetTable {
 public:
  OffsetTable(const Dims& dims, Side side)
      : dims_(&dims), side_(side), stride_(dims.inner().*side), is_even_(dims.is_even(side)) {}
  /// For a buffer.
  explicit OffsetTable(int64_t stride) : stride_(stride) {}

  /// They are valid until the next call.
  Offsets of(int64_t first, int64_t count) {
    if (count > count_ || (!is_even_ && first != first_)) fill(first, count);
    return {is_even_ ? first * stride_ : 0, table(), count, stride_, is_even_};
  }

 private:
  int64_t* table() const { return reinterpret_cast<int64_t*>(buffer_.data()); }
  void fill(int64_t first, int64_t count);

  const Dims* dims_ = nullptr;
  Side side_ = nullptr;
  int64_t stride_;
  bool is_even_ = true;
  runtime::Buffer buffer_;
  int64_t room_ = 0, first_ = 0, count_ = 0;
};

}  // namespace sinter::product
