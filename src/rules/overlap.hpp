// Whether strided regions share memory.
#pragma once

#include <cstdint>

#include "rules/layout.hpp"

namespace sinter::rules {

struct Region {
  intptr_t first;  ///< the address of the first element
  int64_t element_size;
  const Layout* layout;
};

/// False only if the two certainly share no byte. It is exact for rows, columns, blocks and
/// stepped slices of one array, and takes bounded time.
bool may_overlap(const Region& a, const Region& b);

/// Whether two elements have one address.
bool overlaps_itself(const Layout& layout);

}  // namespace sinter::rules
