#include "fuse/plan.hpp"

#include "fuse/kernels.hpp"
#include "fuse/outline.hpp"
#include "fuse/procedures.hpp"
#include "fuse/products.hpp"
#include "fuse/replay.hpp"
#include "loops/transcript.hpp"

namespace sinter::fuse {
namespace {

using loops::Forest;
using problem::Role;

// Whether the input is read only where the output is about to be written. That covers a row's
// reduction too: it runs over the row's own axis, before the loop that stores the row.
bool is_read_in_place(const Forest& forest, int input, int output) {
  for (const loops::Tree& tree : std::span(forest.trees).subspan(forest.first_final))
    for (const int id : tree.nest.terms()) {
      const loops::Term& term = tree.nest.flow[id];
      const auto is_stored_there = [&](const loops::Output& o) {
        return o.argument == output && o.index == term.index;
      };
      if (term.is == loops::Term::Is::Load && term.argument == input &&
          std::ranges::none_of(tree.nest.outputs, is_stored_there))
        return false;
    }
  return true;
}

std::vector<int> destinations_in(const Shaped& problem, const Group& group) {
  std::vector<int> nodes;
  for (const int node : group.stored)
    if (problem.nodes[node].role == Role::Destination) nodes.push_back(node);
  return nodes;
}

bool misreads_a_destination(const Shaped& problem, const Group& group, const Forest& forest) {
  const std::vector<int> destinations = destinations_in(problem, group);
  return std::ranges::any_of(problem.reads, [&](const Shaped::Read& read) {
    return read.destination >= 0 &&
           !is_read_in_place(forest, read.argument,
                             problem.argument_of(destinations[read.destination]));
  });
}

std::vector<int> overwritable_by(const Shaped& problem, int node, const Forest& forest) {
  std::vector<int> reads;
  for (int i = 0; i < std::ssize(problem.reads); ++i)
    if (const Shaped::Read& read = problem.reads[i];
        read.node < 0 &&
        element_size(read.dtype) == element_size(problem.nodes[node].recipe.dtype) &&
        is_read_in_place(forest, read.argument, problem.argument_of(node)))
      reads.push_back(i);
  return reads;
}

// A kernel that writes to the user's memory looks for faults before it writes anything.
void write_launch(const Shaped& problem, const Group& group, const Forest& forest,
                  runtime::Launch& launch) {
  const bool overwrites = !destinations_in(problem, group).empty();
  const size_t trees = forest.trees.size();
  const size_t checking = overwrites && !group.sites.empty() ? trees - forest.first_final : 0;
  launch.sweeps.resize(trees + checking);
  if (checking > 0) launch.first_writing_sweep = trees;
  for (size_t i = 0; i < trees; ++i) {
    loops::SweepWriter writer(forest.trees[i]);
    transcribe(forest.trees[i], writer);
    const bool waits = i + checking >= trees;
    writer.finish(launch.sweeps[i], waits);
    if (waits) writer.finish(launch.sweeps[i + checking], false);
  }
  forest.scratch.bytes.put_in(launch.scratch_bytes);
  launch.scratch_argument = forest.scratch.argument;
  if (overwrites && std::ranges::any_of(problem.reads, [](const Shaped::Read& read) {
        return read.destination >= 0;
      }))
    for (runtime::Sweep& sweep : launch.sweeps) sweep.hints |= kernel::kInPlace;
  seal(launch);
}

void note_last_reads(const Shaped& problem, const Partition& partition, Plan& plan) {
  loops::List<uint8_t> is_read_later(problem.size());
  for (size_t i = plan.tasks.size(); i-- > 0;)
    for (const int node : partition.groups[i].nodes)
      problem.for_each_read(node, [&](const Shaped::Read& read) {
        if (read.node >= 0 && partition.reasons[read.node] &&
            !std::exchange(is_read_later[read.node], 1))
          plan.tasks[i].last_read.push_back(read.node);
      });
}

Plan plan_of(const Outline& outline);

// Returns false if a band needs a temporary.
bool write_pipeline(std::span<const Band> bands, Pipeline& pipeline) {
  pipeline.reserve(bands.size());
  for (const Band& band : bands) {
    const Shaped& problem = *band.problem;
    Series& series = pipeline.emplace_back(Series{plan_of(Outline::settled(problem)),
                                                  std::vector<int64_t>(band.counts.size()),
                                                  {},
                                                  problem.argument_of(0),
                                                  std::vector<int64_t>(problem.size())});
    if (series.plan.needs_temporary) return false;
    for (size_t i = 0; i < band.counts.size(); ++i) band.counts[i].put_in(series.counts[i]);
    for (int i = 0; i < problem.size(); ++i)
      (problem.nodes[i].layout->numel * element_size(problem.nodes[i].recipe.dtype))
          .put_in(series.bytes[i]);
    series.arguments.reserve(band.arguments.size());
    for (const auto& [own, whole, offset] : band.arguments) {
      Series::Argument& argument = series.arguments.emplace_back(
          Series::Argument{own, {whole}, std::vector<int64_t>(band.counts.size())});
      offset.constant.put_in(argument.whole.addend);
      for (const auto [loop, step] : offset.parts) step.put_in(argument.steps[loop]);
    }
  }
  return true;
}

// Sizes remember the places that they are put in, so no task may move or end once it is written.
Plan plan_of(const Outline& outline) {
  const Shaped& problem = outline.problem();
  const auto [partition, forests] = kernels_of(problem);
  const Group& last = partition.groups.back();
  // Only several destinations together can have that many faults.
  if (last.sites.size() > kernel::kMaxFaults ||
      (!last.is_opaque && misreads_a_destination(problem, last, forests.back())))
    return {.tasks = {}, .needs_temporary = true};
  Plan plan;
  if (forests.size() == 1 && last.stored.size() == 1 && forests[0].trees.size() == 1 &&
      destinations_in(problem, last).empty())
    plan.overwritable = overwritable_by(problem, last.stored[0], forests[0]);
  plan.tasks.reserve(forests.size());
  for (const Forest* forest = forests.data(); const Group& group : partition.groups) {
    Task& task =
        plan.tasks.emplace_back(Task{group.stored, {}, group.sites, {}, outline.nodes_of(group)});
    const Forest& own = *forest++;
    for (const int node : task.nodes)
      if (can_fail(outline.whole().nodes[node].recipe) && problem.notes[node].cell < 0)
        task.sites = {{node, 0}};
    if (const auto bands = outline.bands_of(group.stored[0]); !bands.empty()) {
      plan.needs_temporary |= !write_pipeline(bands, task.work.emplace<Pipeline>());
    } else if (const int cell = problem.notes[group.stored[0]].cell; group.is_opaque && cell >= 0) {
      write_replay(problem, problem.cells[cell], task);
    } else if (problem.nodes[group.stored[0]].recipe.kind == problem::Kind::Procedure) {
      write_call(problem, group.stored[0], task.work.emplace<procedure::Call>());
    } else if (group.is_opaque) {
      write_product(problem, group.stored[0], task.work.emplace<product::Product>());
    } else {
      write_launch(problem, group, own, task.work.emplace<runtime::Launch>());
    }
  }
  note_last_reads(problem, partition, plan);
  return plan;
}

}  // namespace

Plan make_plan(const Shaped& problem) { return plan_of(Outline(problem)); }

}  // namespace sinter::fuse
