// The kernels that a plan launches.
#pragma once

#include <memory>
#include <vector>

#include "fuse/plan.hpp"

namespace sinter::fuse {

template <class Visit>
void for_each_sweep(const Task& task, Visit visit) {
  const auto visit_launch = [&](const Task& own) {
    if (const auto* launch = std::get_if<runtime::Launch>(&own.work))
      for (const runtime::Sweep& sweep : launch->sweeps) visit(sweep);
  };
  visit_launch(task);
  if (const auto* pipeline = std::get_if<Pipeline>(&task.work))
    for (const Series& series : *pipeline)
      for (const Task& step : series.plan.tasks) visit_launch(step);
}

/// None if the plan cannot run. One may come several times.
inline std::vector<std::shared_ptr<native::Kernel>> kernels_of(const Plan& plan) {
  std::vector<std::shared_ptr<native::Kernel>> kernels;
  if (plan.needs_temporary) return kernels;
  for (const Task& task : plan.tasks)
    for_each_sweep(task, [&](const runtime::Sweep& sweep) { kernels.push_back(sweep.kernel); });
  return kernels;
}

}  // namespace sinter::fuse
