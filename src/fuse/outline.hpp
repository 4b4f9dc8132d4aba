// What comes before the partition: finding the products and the pipelines of a problem.
//
// A product in register tiles needs its factors in memory and leaves its result there, and so does
// a costly node that is read through windows. A *pipeline* computes such nodes, with what feeds
// them and what follows them, one band at a time. Each band stays in the cache, and none is stored
// whole.
#pragma once

#include <map>
#include <vector>

#include "fuse/band.hpp"

namespace sinter::fuse {

class Outline {
 public:
  /// `whole` must outlive it.
  explicit Outline(const Shaped& whole);

  /// With the same numbers for nodes and arguments. A pipeline is one opaque node here, which reads
  /// all that its bands do; nodes that nothing reads any more have no steps.
  const Shaped& problem() const { return outer_ ? *outer_ : whole_; }

  /// One for each series; none unless the node is the root of a pipeline.
  std::span<const Band> bands_of(int node) const;

 private:
  bool add_pipeline(const Usage& usage, int root, Cut cut);
  void collapse(const Slicing& slicing);
  void drop_unread();

  const Shaped& whole_;
  std::unique_ptr<Shaped> outer_;
  std::map<int, std::vector<Band>> pipelines_;
};

/// The whole problem's nodes that any of the bands compute, in order.
std::vector<int> nodes_in(std::span<const Band> bands);

}  // namespace sinter::fuse
