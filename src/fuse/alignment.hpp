// Which dimensions of a node go, index for index, with those of a node that it reads.
#pragma once

#include "loops/linear.hpp"
#include "problem/shaped.hpp"

namespace sinter::fuse {

struct Alignment {
  struct Pair {
    int own, base;
  };

  loops::List<Pair> pairs{};
  /// A bit for each dimension of the reader along which it moves through the base in another way.
  uint64_t crossing = 0;
  /// And for each of the base's that no pair has.
  uint64_t mixed = 0;
  int reduced_from =
      -1;  ///< the dimension of the view that goes with `wanted`, if it is summed over
};

/// `read` is one of a Map, a Reduce, a Concatenate or a Contract, an index of a Lookup, the next
/// value of a State, or what a result collects. `wanted` is a dimension of its base, or -1.
Alignment alignment_of(const problem::Shaped& problem, int reader,
                       const problem::Shaped::Read& read, int wanted = -1);

}  // namespace sinter::fuse
