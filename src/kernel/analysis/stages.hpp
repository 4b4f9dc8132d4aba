// Which parts of a row program can run on different rows at once: the analysis behind software
// pipelining.
#pragma once

#include <optional>
#include <vector>

#include "kernel/analysis/loops.hpp"

namespace sinter::kernel {

/// The body of the outermost loop in two or more stages. Each is an inner loop and the scalars that
/// follow it. Stage k of one row may run beside stage k + 1 of the row before.
struct Stages {
  /// The first instruction of each stage, and then the loop's End.
  std::vector<Id> starts;
  /// Memory that all rows share carries a row from one stage to the next. It must then be read for
  /// one row before it is written for the next, so the later stages have to run first.
  bool last_runs_first = false;

  int count() const { return static_cast<int>(starts.size()) - 1; }
  /// The stage that holds the instruction; -1 for one that comes before them all.
  int stage_of(Id id) const;
};

/// Nothing if `loop` is not the outermost one, or if its iterations cannot overlap.
std::optional<Stages> find_stages(const IndexedProgram& program, Id loop);

}  // namespace sinter::kernel
