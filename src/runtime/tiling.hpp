// How a sweep is cut into tiles, each of which is one call of its program.
#pragma once

#include "runtime/launch.hpp"
#include "runtime/variant.hpp"

namespace sinter::runtime {

/// A sweep's *dimensions* are its outer loops, its rows and its columns. Tiles are counted in that
/// order.
class Tiling {
 public:
  /// Makes at least about `wanted` tiles, and cuts columns at multiples of `grain`.
  Tiling(const Sweep& sweep, Variant variant, int64_t wanted, int64_t grain);

  int dimensions() const { return columns_ + 1; }
  int64_t count() const { return count_; }

  /// The one that the program takes as its rows. If the sweep's own are very few, it is an outer
  /// loop, of which a tile has a strip.
  int rows() const { return rows_; }
  int columns() const { return columns_; }

  int64_t extent(int dimension) const {
    if (dimension == columns_) return sweep_.splits_columns ? sweep_.extents[1] : 1;
    return dimension < columns_ - 1 ? sweep_.outer_extents[dimension] : sweep_.extents[0];
  }
  /// Of all tiles but the last.
  int64_t extent_of_a_tile(int dimension) const {
    return dimension == rows_ ? height_ : dimension == columns_ ? width_ : 1;
  }
  /// In elements.
  int64_t stride(size_t operand, int dimension) const {
    const int outer = columns_ - 1;
    return dimension < outer ? sweep_.outer_strides[operand * outer + dimension]
                             : sweep_.strides[operand * sweep_.extents.size() + dimension - outer];
  }

 private:
  bool can_be_rows(int dimension) const;
  int64_t choose_rows();

  const Sweep& sweep_;
  int columns_, rows_;
  int64_t height_, width_, count_;
};

}  // namespace sinter::runtime
