// The kernels that a plan launches.
#pragma once

#include <memory>
#include <vector>

#include "fuse/plan.hpp"

namespace sinter::fuse {

template <class Visit>
void for_each_sweep(const Task& task, const Visit& visit) {
  const auto visit_plan = [&](const Plan& plan) {
    for (const Task& inner : plan.tasks) for_each_sweep(inner, visit);
  };
  if (const auto* launch = std::get_if<runtime::Launch>(&task.work))
    for (const runtime::Sweep& sweep : launch->sweeps) visit(sweep);
  if (const auto* replay = std::get_if<Replay>(&task.work)) visit_plan(replay->plan);
  if (const auto* pipeline = std::get_if<Pipeline>(&task.work))
    for (const Series& series : *pipeline) visit_plan(series.plan);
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
