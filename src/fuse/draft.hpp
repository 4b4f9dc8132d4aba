// A kernel in the making. It grows from its outputs towards its inputs: a pending node that it
// reads is a load at first, and fusing the node puts its terms in the place of that load.
#pragma once

#include <forward_list>
#include <ranges>

#include "fuse/nesting.hpp"
#include "fuse/partition.hpp"
#include "loops/index_maps.hpp"

namespace sinter::fuse {

using loops::Point;

/// Where an element is wanted.
struct Context {
  Scopes scopes{kRoot};
  int guard = -1;     ///< the term that says at which indices, or -1 for all
  double share = 1;   ///< of the indices, that remain when the loops have been cut at the guard
  bool whole = true;  ///< every element of the node is, so none of its faults can be missed
  /// The point runs on past the end of a dimension into the next, so only its offset is right.
  bool overruns = false;
};

/// A load of a pending node that may yet be fused.
struct Use {
  int node;
  int load;
  const Shape* view;
  Size offset;
  Point point;  ///< in the view
  Context context;
};

/// One computation of a node, for all the loads of the same element.
struct Copy {
  Point point;  ///< in the node
  loops::Linear offset{};
  Context context{};
  Axes axes = 0;
  struct Load {
    int term;
    int part;  ///< of a complex node, or -1 for all of it
  };
  List<Load> loads{};
};

class Draft {
 public:
  /// Its parallel loops go over the elements of `layout`.
  explicit Draft(const Shape& layout);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  Group group;
  Nesting nesting;
  double time = 0;      ///< an estimate
  uint64_t inputs = 0;  ///< as Estimate::inputs
  /// It is a recurrence or a scatter, and so takes no other output and no other loops.
  bool is_ordered = false;
  loops::Linear step{};  ///< in a recurrence, the place of the present step in its sequences

  loops::Dataflow& flow() { return group.nest.flow; }
  const loops::Dataflow& flow() const { return group.nest.flow; }
  const Shape& layout() const { return layout_; }

  void keep_in_order();
  /// Makes it a recurrence, whose steps are its last axis.
  void step_along(int axis);

  /// A node of `layout` as an output, if its sizes are some of the draft's own.
  std::optional<Copy> copy_for_output(const Shape& layout) const;

  void add_use(Use use);
  /// A view of one dimension, which lives as long as the draft.
  const Shape& flat_view(Size length) {
    return flat_views_.emplace_front(List<Size>{length}, List<Size>{1});
  }
  /// Nodes are taken from the last to the first.
  bool uses(int node) const { return !uses_.empty() && uses_.back().node == node; }
  void drop_uses(int node) { uses_.erase(uses_of(node).begin(), uses_of(node).end()); }
  /// The copies that fusing the node would take; none if an index would not be linear.
  List<Copy> take_copies(const Shaped& problem, int node);

 private:
  std::ranges::subrange<List<Use>::iterator> uses_of(int node) {
    return std::ranges::equal_range(uses_, node, {}, &Use::node);
  }
  Axes axes_of(const Point& point) const;
  bool add_copy(const Use& use, const Shape& base, int parts, bool overruns, List<Copy>& copies,
                List<loops::AxisSplit>& remedies) const;
  bool split(const List<loops::AxisSplit>& choices);

  const Shape& layout_;
  Point point_;
  List<Use> uses_;  // by node
  std::forward_list<Shape> flat_views_;
};

}  // namespace sinter::fuse
