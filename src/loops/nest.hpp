// A dataflow with the places where its results go: all that a loop nest must do, in no order yet.
#pragma once

#include <optional>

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
  /// If it is a scatter: how the term goes into the element, which other indices may name too.
  std::optional<kernel::Combine> scatter{};
};

/// A *level* is a set of parallel axes whose loops must enclose those of all others, because a
/// reduction is computed there or an output stored. Of any two levels, one includes the other.
struct Nest {
  Dataflow flow;
  List<Output> outputs{};
  Axes parallel = 0;    ///< the axes of the outputs that have no host
  int chunk_axis = -1;  ///< in a nest that computes the chunks of reductions
  /// In a recurrence, the axis of its steps. Its loop lies within all parallel ones, and every
  /// reduction is over it.
  int steps = -1;
  /// What each step needs though no output may: the Last of each Carry, and terms that can fault.
  List<int> in_each_step{};

  /// Those that the outputs need, each after its operands.
  List<int> terms() const;
  List<int> reductions() const { return flow.reductions_in(terms()); }
  /// The axes that a reduction or a recurrence runs over.
  Axes bound_axes() const;
  List<Axes> levels() const;
  bool is_one_level(const List<Axes>& all) const {
    return std::ranges::count(all, parallel) == std::ssize(all);
  }

  Axes axes_of(const Output& output) const {
    return flow.axes_of(output.index) | (output.scatter ? flow.axes_of(output.term) : 0);
  }
  /// A scatter is a nest's only output.
  bool scatters() const { return outputs[0].scatter.has_value(); }
  /// Those along which a scatter may name an element again. Their loops must go in order, and nest
  /// in the order of their numbers.
  Axes colliding_axes() const;
  /// Whether it has only the chunks of one `any` or `all`, so that one chunk can settle the result.
  bool can_stop_early() const;
  /// Whether some of its loops must go in order. It is then neither cut nor split.
  bool is_ordered() const { return steps >= 0 || scatters(); }
  /// One that is stored in the innermost parallel loop.
  const Output& main_output() const;
  /// Call when outputs have come, gone or found a host.
  void update_parallel();
};

}  // namespace sinter::loops
