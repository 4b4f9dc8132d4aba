// A launch, as the profile sees it.
#pragma once

#include "fuse/plan.hpp"
#include "profile/counters.hpp"
#include "profile/span.hpp"

namespace sinter::fuse {

/// With the sizes of `problem`.
profile::Label label_of(const problem::Problem& problem, const Task& task);

/// Calls `launch`, which runs the task's kernel on this thread, and times that.
template <class Launch>
void run_timed(const problem::Problem& problem, const Task& task, Launch launch) {
  profile::Span span([&] { return label_of(problem, task); });
  const uint64_t native = counted_here(Counter::JitLaunches),
                 interpreted = counted_here(Counter::InterpreterLaunches);
  launch();
  if (counted_here(Counter::InterpreterLaunches) == interpreted)
    span.set_kind(counted_here(Counter::JitLaunches) == native ? profile::Kind::Library
                                                               : profile::Kind::Native);
}

}  // namespace sinter::fuse
