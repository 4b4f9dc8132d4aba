// One band of a pipeline, as a problem of its own.
#pragma once

#include <memory>

#include "fuse/slicing.hpp"

namespace sinter::fuse {

/// The root is the last node of `problem`, and its Destination.
struct Band {
  /// An argument of the band is one of the whole problem, plus an offset that is linear in the
  /// loops.
  struct Argument {
    int own, whole;
    loops::Linear offset;
  };

  std::unique_ptr<Shaped> problem;
  problem::Sizes counts;  ///< of the loops over the bands of its series
  List<Argument> arguments;
  List<int> nodes;  ///< the whole problem's number for each of its nodes
};

/// None if it would read a destination at other places than it writes, which another band may have
/// written already.
std::optional<Band> band_of(const Shaped& problem, const Slicing& slicing, size_t series);

}  // namespace sinter::fuse
