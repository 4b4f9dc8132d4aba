// Lookups whose lanes lie close together, as when a row is resized: two vectors of consecutive
// elements are loaded, and one permutation picks each lane's.
#pragma once

#include <optional>

#include "jit/memory/memory.hpp"

namespace sinter::jit {

/// How a chunk's offsets lie, whichever memory they are used in.
struct Neighbours {
  Value are_close;            ///< a scalar; the rest means something only if it holds
  Value fit_one_vector;       ///< a scalar too
  std::vector<Value> firsts;  ///< the offset of each part's first lane
  Value distances;            ///< of each lane from that one
  Value masks[2];             ///< the elements of the two vectors up to that of the last lane
};

/// Nothing if the target cannot permute the chunk's lanes.
std::optional<Neighbours> find_neighbours(const Value& offsets);

bool can_load_neighbours(const Place& place);
/// It also reads the elements between those of the lanes.
Value load_neighbours(const Place& place, const Neighbours& neighbours);

}  // namespace sinter::jit
