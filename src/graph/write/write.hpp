// Writes that go through the graph. shortcut.hpp serves the usual ones without it.
#pragma once

#include <span>

#include "graph/storage/node.hpp"

namespace sinter::graph {

struct Write {
  Body* destination;
  NodeRef source;  ///< with the destination's sizes and dtype
};

/// How a read relates to a destination.
enum class Aliasing : uint8_t { None, SameStart, Other };

[[gnu::always_inline]] inline Aliasing aliasing_of(const Body& read, const Body& destination) {
  const Storage &from = *read.storage, &to = *destination.storage;
  if (&from != &to && !from.borrowed && !to.borrowed) return Aliasing::None;
  if (read.first() == destination.first() &&
      element_size(read.dtype) == element_size(destination.dtype))
    return Aliasing::SameStart;
  return rules::may_overlap(read.region(), destination.region()) ? Aliasing::Other : Aliasing::None;
}

/// The destinations have the same sizes and do not overlap.
void write_together(std::span<Write> writes);

}  // namespace sinter::graph
