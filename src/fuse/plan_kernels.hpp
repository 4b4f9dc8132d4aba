// The kernels that a plan launches.
#pragma once

#include <memory>
#include <vector>

#include "fuse/plan.hpp"

namespace sinter::fuse {

/// None if the plan cannot run. One may come several times.
inline std::vector<std::shared_ptr<native::Kernel>> kernels_of(const Plan& plan) {
  std::vector<std::shared_ptr<native::Kernel>> kernels;
  if (plan.needs_temporary) return kernels;
  for (const Task& task : plan.tasks)
    for (const runtime::Sweep& sweep : task.launch.sweeps) kernels.push_back(sweep.kernel);
  return kernels;
}

}  // namespace sinter::fuse
