// What comes before the partition: finding the cells, the products and the pipelines of a problem.
//
// A product in register tiles needs its factors in memory and leaves its result there. So does a
// procedure, and a costly node that is read through windows. A *pipeline* computes such nodes, with
// what feeds them and what follows them, one band at a time. Each band stays in the cache, and none
// is stored whole.
#pragma once

#include <map>
#include <vector>

#include "fuse/band.hpp"
#include "fuse/partition.hpp"

namespace sinter::fuse {

class Outline {
 public:
  /// `whole` must outlive it.
  explicit Outline(const Shaped& whole);
  /// For a band, whose products have been chosen already and which is not cut again.
  static Outline settled(const Shaped& band) { return {band, nullptr}; }

  const Shaped& whole() const { return whole_; }
  /// With the same numbers for nodes and arguments. A pipeline is one opaque node here, which reads
  /// all that its bands do; nodes that nothing reads any more have no steps.
  const Shaped& problem() const { return outer_ ? *outer_ : whole_; }

  /// One for each series; none unless the node is the root of a pipeline.
  std::span<const Band> bands_of(int node) const;

  /// The whole problem's nodes that the group computes, in order.
  std::vector<int> nodes_of(const Group& group) const;

 private:
  Outline(const Shaped& whole, std::nullptr_t) : whole_(whole) {}

  void find_pipelines();
  bool add_pipeline(const Usage& usage, int root, Cut cut);
  void collapse(const Slicing& slicing);
  void drop_unread();

  const Shaped& whole_;
  std::unique_ptr<Shaped> outer_;
  std::map<int, std::vector<Band>> pipelines_;
};

}  // namespace sinter::fuse
