// Running one task of a plan.
#pragma once

#include "fuse/plan.hpp"

namespace sinter::fuse {

/// Counts it as one launch, or as a library call if that is all that it makes.
void run_other(const Task& task, uint64_t* arguments, runtime::Faults& faults);

[[gnu::always_inline]] inline void run(const Task& task, uint64_t* arguments, uint64_t hints,
                                       runtime::Faults& faults) {
  if (const auto* launch = std::get_if<runtime::Launch>(&task.work)) [[likely]]
    return runtime::run(*launch, arguments, hints, faults);
  run_other(task, arguments, faults);
}

/// Call whenever the numbers of a plan have changed. The estimates of its kernels grow by `factor`.
void seal(Plan& plan, double factor);

}  // namespace sinter::fuse
