// Copying blocks of a product's factors into scratch, and its sums out of scratch.
#pragma once

#include "interpreter/products.hpp"
#include "product/dims.hpp"

namespace sinter::product {

/// A block of a tensor.
template <class Byte>
struct Grid {
  Byte* origin;
  DType dtype;
  Offsets rows, columns;

  Byte* at(int64_t row, int64_t column) const {
    return origin + (rows[row] + columns[column]) * element_size(dtype);
  }
};

/// Rows in scratch, whose columns may be dealt out to panels. These count elements.
struct Packed {
  char* first;
  DType dtype;
  int64_t pitch;
  int64_t panel = INT64_MAX, panel_step = 0;

  char* at(int64_t row, int64_t column) const {
    return first +
           (row * pitch + column / panel * panel_step + column % panel) * element_size(dtype);
  }
};

/// It converts the elements.
void pack(const Grid<const char>& from, const Packed& to);
/// From one panel, in the same dtype.
void unpack(const Packed& from, const Grid<char>& to);

}  // namespace sinter::product
