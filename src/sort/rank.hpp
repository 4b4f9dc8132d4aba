// Sorting and selecting along rows in memory.
#pragma once

#include <cstdint>
#include <sinter/dtype.hpp>

#include "sort/places.hpp"

namespace sinter::sorting {

enum class Order {
  Ascending,   ///< NaNs come last
  Descending,  ///< NaNs come first
  UnlessNan,   ///< ascending, but a row's first NaN takes every place
};

/// Row-major elements of a real dtype.
struct Rows {
  const void* elements;
  DType dtype;
  size_t count, length;
};

/// Writes what a stable sort of each row would put at `places`, row after row. There is at least
/// one row and one place. Either of `values` and `indices` may be null.
void rank(const Rows& rows, Order order, const Places& places, void* values, int64_t* indices);

/// Writes the indices of the rows in lexicographic order. Equal rows keep theirs.
void rank_whole_rows(const Rows& rows, int64_t* indices);

}  // namespace sinter::sorting
