#include "fuse/timed_task.hpp"

#include "fuse/plan_kernels.hpp"
#include "problem/summary.hpp"

namespace sinter::fuse {
namespace {

std::string kernel_names(const Task& task) {
  std::string names;
  for_each_sweep(task, [&](const runtime::Sweep& sweep) {
    if (const std::string name = sweep.kernel->name(); names.find(name) == std::string::npos)
      names.append(names.empty() ? "" : " ").append(name);
  });
  return names;
}

}  // namespace

profile::Label label_of(const problem::Problem& problem, const Task& task) {
  auto [ops, operands, elements] = summary_of(problem, task.nodes);
  return {{profile::Kind::Interpreted, std::move(ops), kernel_names(task)},
          std::move(operands),
          elements};
}

}  // namespace sinter::fuse
