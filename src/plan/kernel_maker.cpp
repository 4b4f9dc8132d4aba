#include "plan/kernel_maker.hpp"

#include <algorithm>

#include "plan/emit.hpp"
#include "plan/split.hpp"

namespace sinter::plan {
namespace {

struct Passes {
  std::vector<runtime::Pass> preparing, writing;
  Scratch scratch;
};

// With `check_first`, faults are looked for before anything is written.
Passes make_passes(const Group& group, const Pieces& pieces, bool check_first) {
  const Form form = group.form;
  Passes passes{{}, {}, {group.problem.scratch_argument()}};
  const auto add = [&](Nest& nest, bool writes) {
    mark_short_rows(nest, form.rows);
    const Schedule order = schedule(nest, form);
    PassWriter writer(nest, order);
    emit(group, nest, order, writer);
    if (writes && check_first) passes.preparing.push_back(writer.finish(true));
    (writes ? passes.writing : passes.preparing).push_back(writer.finish(false));
  };
  for (Nest nest : pieces.nests) {
    for (Nest& chunks : split_reductions(nest, form.splitting, passes.scratch)) add(chunks, false);
    add(nest, true);
  }
  return passes;
}

std::vector<int> inputs_of(const Pieces& pieces) {
  std::vector<int> inputs;
  for (const Nest& nest : pieces.nests)
    for (const int term : nest.terms())
      if (nest.flow[term].is == Term::Is::Load &&
          std::ranges::find(inputs, nest.flow[term].argument) == inputs.end())
        inputs.push_back(nest.flow[term].argument);
  return inputs;
}

}  // namespace

Kernel make_kernel(const Group& group, const Pieces& pieces) {
  const Problem& problem = group.problem;
  const bool overwrites = std::ranges::any_of(
      group.members, [&](int node) { return problem.nodes[node].role == Role::Destination; });
  const bool check_first = overwrites && !group.sites.empty();
  Passes passes = make_passes(group, pieces, check_first);

  Kernel kernel{group.members, {}, inputs_of(pieces), {}, group.sites, {}};
  for (int node = 0; node < std::ssize(pieces.repeats); ++node)
    if (pieces.repeats[node] > 0) kernel.fused.push_back(node);

  runtime::Launch& launch = kernel.launch;
  if (check_first) launch.first_writing_pass = passes.preparing.size();
  launch.passes = std::move(passes.preparing);
  launch.passes.insert(launch.passes.end(), passes.writing.begin(), passes.writing.end());
  launch.scratch_bytes = passes.scratch.bytes;
  launch.scratch_argument = passes.scratch.argument;
  const bool in_place =
      std::ranges::any_of(problem.reads, [](const Read& view) { return view.destination >= 0; });
  for (runtime::Pass& pass : launch.passes) {
    launch.nanoseconds += pass.nanoseconds;
    if (overwrites && in_place) pass.hints |= kernel::kInPlace;
  }
  return kernel;
}

}  // namespace sinter::plan
