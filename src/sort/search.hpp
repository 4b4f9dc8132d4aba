// Binary search in sorted rows, which are read where they lie.
#pragma once

#include <cstdint>
#include <sinter/dtype.hpp>

#include "rules/layout.hpp"

namespace sinter::sorting {

struct Search {
  /// Ascending along the last dimension. An element is converted to `dtype` when it is looked at.
  const void* sorted;
  const Layout& layout;
  DType sorted_dtype;

  /// Contiguous, with as many for each sorted row.
  const void* values;
  int64_t count;
  DType dtype;

  bool goes_after_equals;
};

/// Whether a search for `count` values of `dtype` is quicker in a contiguous, converted copy.
bool copy_pays(const Layout& layout, DType sorted_dtype, int64_t count, DType dtype);

/// Writes how many elements of its row go before each value. Both sides have elements.
void find_places(const Search& search, int64_t* places);

}  // namespace sinter::sorting
