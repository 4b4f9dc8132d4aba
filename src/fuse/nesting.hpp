// How the loops of a kernel in the making will nest, as far as that is settled. It tells how often
// a value would be computed, and where a reduction can stand without being repeated.
#pragma once

#include <optional>

#include "loops/dataflow.hpp"

namespace sinter::fuse {

using loops::Axes;
using loops::List;

/// A *scope* is the body of a loop of a reduction, or kRoot for the kernel's parallel loops. A
/// value is wanted in some scopes, and computed in the outermost loop that has all of its axes.
/// Unrolled axes have no loops.
using Scopes = List<int>;
inline constexpr int kRoot = 0;

class Nesting {
 public:
  /// `order` has the parallel axes, outermost in memory first.
  Nesting(const loops::Dataflow& flow, List<int> order);

  struct Work {
    double elements = 0;
    double passes = 0;  ///< over them, each in loops of its own
    bool in_vectors = true;
  };
  Work work_of(Axes axes, const Scopes& scopes) const;

  /// Whether loops over just `axes` can enclose all others in each of the scopes.
  bool can_hold(Axes axes, const Scopes& scopes) const;
  /// Whether the parallel loops would have to change places for that.
  bool must_reorder(Axes axes, const Scopes& scopes) const;
  void hold(Axes axes, const Scopes& scopes);
  bool is_level(Axes axes) const;

  /// Whether the loops over `axes` can all be serial without slowing down anything deeper.
  bool can_be_serial(Axes axes) const;
  /// Whether one of `across` can be the vector loop among `axes`.
  bool can_be_vector(Axes across, Axes axes) const;

  struct StoringLoop {
    int scope;
    Axes vector;
  };
  /// A loop that could store a value at each index of `axes`, if there is one.
  std::optional<StoringLoop> place_to_store(Axes axes, const Scopes& scopes) const;

  struct ReductionLoop {
    int axis;
    Axes vector;      ///< the axes along which its body runs in vectors
    bool ends_phase;  ///< its body computes the reduction's terms
    bool can_keep;    ///< later loops can read its values from scratch
  };
  /// The scopes within `loops`, outermost first, of a reduction that is held at `axes`.
  Scopes enter(Axes axes, const Scopes& scopes, const List<ReductionLoop>& loops);

  /// A name for a reduction's axis, which is new only if no fitting one is free.
  int axis_for(loops::Dataflow& flow, loops::Size extent, Axes taken, bool unrolled);

  /// Unrolls what is short and would repeat a value over `axes`. Returns whether anything was.
  bool unroll_around(Axes axes);
  Axes unrolled() const { return unrolled_; }

  /// The size of the kernel, after unrolling.
  double terms() const { return terms_; }
  void add_terms(int count, Axes axes) { terms_ += count * flow_->volume(axes & unrolled_); }

  /// From here on no parallel axis is split or unrolled.
  void bind_all() { bound_ |= parallel(); }
  /// The innermost axis counts the steps of a recurrence, and so cannot run in vectors.
  void step_along(int axis);

  bool can_split(int axis) const { return loops::has(parallel() & ~bound_ & ~unrolled_, axis); }
  /// Call after Dataflow::split_axis.
  void note_split(int axis, int steps);

 private:
  struct Scope {
    int parent;
    Axes open;  // its own axis, and those of all loops around it
    ReductionLoop loop;
    int wave;  // reductions that depend on each other differ in this, and so share no loop
  };

  Axes parallel() const { return scopes_[kRoot].open; }
  int holder_of(Axes axes, int scope) const;
  bool reaches_root(Axes axes, const Scopes& scopes) const;
  Axes loops_around(Axes axes) const;
  int scope_within(int parent, Axes open, const ReductionLoop& loop, int wave);
  bool can_unroll(int axis) const;
  void unroll(int axis);
  void choose_vector_axis();

  const loops::Dataflow* flow_;
  List<int> in_memory_, order_;  // the parallel axes; the second as their loops nest
  List<Axes> levels_;
  List<Scope> scopes_;
  Axes bound_ = 0;   // those that a reduction loops over, and all of an ordered draft
  Axes serial_ = 0;  // those around a vector loop
  Axes unrolled_ = 0, steps_ = 0;
  double terms_ = 0;
};

}  // namespace sinter::fuse
