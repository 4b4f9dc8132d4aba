// Cutting a node into bands, and finding what each band needs of the nodes under it.
#pragma once

#include <optional>

#include "loops/index_maps.hpp"
#include "problem/shaped.hpp"

namespace sinter::fuse {

using loops::List;
using problem::Shape;
using problem::Shaped;

/// How the root's dimensions are cut. By default it is one band.
struct Cut {
  uint64_t singles = 0;  ///< a bit for each that is taken one index at a time
  int dim = -1;          ///< one that is taken about `length` indices at a time
  int64_t length = 0;
};

/// Part of a tensor. Where it starts is linear in the loops over the bands.
struct Box {
  loops::Point start;
  problem::Sizes sizes;

  double volume() const;
};

/// How the nodes of a problem are read.
struct Usage {
  explicit Usage(const Shaped& problem);

  struct Of {
    int reads = 0;
    /// It is a product, a factor of one, or costly and under windows. So no kernel computes it on
    /// the fly.
    bool needs_memory = false;
    bool is_factor = false;  ///< an opaque node reads it
  };
  List<Of> nodes;

  /// Whether it is stored in any plan.
  bool is_stored(const Shaped& problem, int node) const {
    return problem.nodes[node].role != problem::Role::Inner || nodes[node].is_factor ||
           problem.notes[node].is_opaque;
  }
};

/// The bands fall into *series* of equal ones: the first band, the last, and those between. So the
/// borders of a padded tensor are peeled from its interior.
struct Slicing {
  struct Member {
    int node;
    List<std::optional<Box>> boxes;  ///< for each series that needs it
  };

  int root() const { return members.back().node; }
  const Member* find(int node) const;

  List<loops::Dataflow> series;  ///< the loops of each, as axes
  List<Member> members;          ///< the nodes that are computed band by band, in order
};

double bands_in(const loops::Dataflow& series);

/// Other nodes are left to be computed beforehand: those that something else needs too, that can
/// fault (but for one procedure), or that the bands would compute again and again. One band takes
/// in only one product.
std::optional<Slicing> slicing_of(const Shaped& problem, const Usage& usage, int root, Cut cut);

/// What a box of `node` needs of the view that its leaf `step` reads, if anything.
std::optional<Box> box_in_view(const Shaped& problem, int node, int step, const Box& box,
                               const loops::Dataflow& loops);

}  // namespace sinter::fuse
