// A dataflow with the places where its results go: all that a loop nest must do, in no order yet.
#pragma once

#include "loops/dataflow.hpp"

namespace sinter::loops {

/// Stores a term for every index of the axes in `index`.
struct Output {
  int term;
  int argument;
  Linear index;
  /// The memory is the user's. It may be an input too, so it is written after all else.
  bool is_destination = false;
  /// Only a reduction has loops over its axes.
  bool needs_host = false;
  /// The reduction in whose loops it is stored, or -1.
  int host = -1;
};

/// A *level* is a set of parallel axes whose loops must enclose those of all others, because a
/// reduction is computed there or an output stored. Of any two levels, one includes the other.
struct Nest {
  Dataflow flow;
  List<Output> outputs{};
  Axes parallel = 0;    ///< the axes of the outputs that have no host
  int chunk_axis = -1;  ///< in a nest that computes the chunks of reductions

  /// Those that the outputs need, each after its operands.
  List<int> terms() const;
  List<int> reductions() const { return flow.reductions_in(terms()); }
  /// The axes that a reduction or a scan runs over.
  Axes bound_axes() const;
  List<Axes> levels() const;

  Axes axes_of(const Output& output) const { return flow.axes_of(output.index); }
  /// One that is stored in the innermost parallel loop.
  const Output& main_output() const;
  /// Call when outputs have come, gone or found a host.
  void update_parallel();
};

}  // namespace sinter::loops
