// Times one long script, as written and op by op.
#pragma once

#include "differential/long/comparison.hpp"

namespace sinter::laziness {

enum class Mode {
  First,  ///< on the interpreter, with nothing planned before
  Warm,   ///< on the JIT, once nothing more is compiled
};

/// The least of a few measurements, in seconds of the thread's CPU time.
struct Times {
  double stepwise = INFINITY, as_written = INFINITY;
  /// The run as written took too long, and `as_written` is the time that it was given.
  bool stopped = false;

  double ratio() const { return as_written / stepwise; }
  bool exceeds(const test::Bound& bound) const { return as_written > bound(stepwise); }
};

/// Sets up this process, which must not have run a long script. First cannot follow Warm.
void prepare(Mode mode);

/// A script that seems to exceed `bound` is measured more often.
Times time_both_ways(const test::Script& script, Mode mode, const test::Bound& bound);

}  // namespace sinter::laziness
