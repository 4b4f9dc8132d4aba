#include "graph/evaluate/run.hpp"

#include <algorithm>

#include "fuse/task.hpp"
#include "fuse/timed_task.hpp"
#include "graph/evaluate/survivors.hpp"
#include "ops/ops.hpp"
#include "support/check.hpp"

namespace sinter::graph {
namespace {

using problem::Role;

// `place` counts the matrices of the batch in row-major order.
ValueError failure_of(const Node& node, int64_t place) {
  IntList index = std::span(node.layout->sizes.data(), node.layout->rank() - 2);
  for (size_t d = index.size(); d-- > 0; place /= node.layout->sizes[d])
    index[d] = place % index[d];
  return ValueError(format("{}: the matrix {}{}", node.op,
                           index.empty() ? "" : format("at {} in the batch ", index),
                           row_of(node.recipe.procedure).failure));
}

std::exception_ptr error_at(Walk& walk, fuse::Site site, int64_t value) {
  const Node& node = *walk.visit(site.node).node;
  if (can_fail(node.recipe)) return std::make_exception_ptr(failure_of(node, value));
  if (node.recipe.kind == problem::Kind::Map)
    return std::make_exception_ptr(
        ValueError(format("{}: integer division by zero; replace the zeros with where(), or "
                          "convert to a floating dtype",
                          ops::name_of(node.steps()[site.step].code.op))));
  const Layout& indexed = node.recipe.kind == problem::Kind::Scatter
                              ? *node.layout
                              : *node.steps()[0].token.body->layout;
  const int64_t size = indexed.sizes[site.step - 1];
  return std::make_exception_ptr(IndexError(
      format("{}: index {} is out of range for dimension {} of size {}; expected one from {} to {}",
             node.op, value, int{node.named_dims[site.step - 1]}, size,
             node.recipe.wraps ? -size : 0, size - 1)));
}

// A fault stays with the node that met it, and with all that are built on that.
void spread_faults(Walk& walk) {
  for (int node = 0; node < walk.size(); ++node)
    walk.for_each_source(node, [&](const Source& source) {
      const int inner = walk.problem().reads[source.read].node;
      if (!walk.visit(node).fault)
        walk.visit(node).fault = inner < 0 ? source.body->storage->fault : walk.visit(inner).fault;
    });
}

void note_faults(Walk& walk, const fuse::Task& task, const runtime::Faults& faults) {
  for (uint64_t bits = faults.bits; bits; bits &= bits - 1) {
    const int bit = std::countr_zero(bits);
    const fuse::Site site = task.sites[faults.first_site + bit];
    if (Visit& visit = walk.visit(site.node); !visit.fault)
      visit.fault = error_at(walk, site, faults.values[bit]);
  }
  spread_faults(walk);
}

std::exception_ptr fault_of_destinations(Walk& walk) {
  for (int node = 0; node < walk.size(); ++node)
    if (walk.problem().nodes[node].role == Role::Destination && walk.visit(node).fault)
      return walk.visit(node).fault;
  return nullptr;
}

// An input that nothing will need after this run, and that the result can be written over.
Storage* dying_input(Walk& walk, const fuse::Plan& plan) {
  if (plan.overwritable.empty() || std::get<runtime::Launch>(plan.tasks[0].work).sweeps.size() > 1)
    return nullptr;
  for (const Source& source : walk.sources()) {
    Storage& storage = *source.body->storage;
    if (source.surviving_tokens == 0 && !storage.borrowed && storage.exposures == 0 &&
        source.body->offset == 0 &&
        storage.bytes == walk.visit(plan.tasks[0].outputs[0]).node->bytes() &&
        storage.references == 1 && std::ranges::count(plan.overwritable, source.read) &&
        walk.holds_alone(storage))
      return put_dying_out_of_reach(walk) ? &storage : nullptr;
  }
  return nullptr;
}

}  // namespace

std::exception_ptr run(Walk& walk, const fuse::Plan& plan) {
  const problem::Problem& problem = walk.problem();
  std::vector<uint64_t>& arguments = walk.arguments();
  arguments.resize(problem.scratch_argument() + 1);
  walk.narrow_flight();
  if (std::ranges::any_of(walk.sources(), [&](const Source& s) {
        return problem.reads[s.read].node < 0 && s.body->storage->fault;
      }))
    spread_faults(walk);

  Storage* const recycled = dying_input(walk, plan);
  for (const fuse::Task& task : plan.tasks) {
    if (const auto fault = fault_of_destinations(walk)) return fault;
    for (const int node : task.outputs) {
      if (problem.nodes[node].role == Role::Destination) continue;
      Visit& visit = walk.visit(node);
      // A scatter's second kernel finds the memory that its first has filled.
      if (!recycled && !visit.buffer.data()) visit.buffer = tensor_buffer(visit.node->bytes());
      arguments[problem.argument_of(node)] =
          reinterpret_cast<uintptr_t>((recycled ? recycled->buffer : visit.buffer).data());
    }
    runtime::Faults faults;
    switch_point();
    fuse::run_timed(problem, task, [&] {
      fuse::run(task, arguments.data(), recycled ? kernel::kInPlace : 0, faults);
    });
    switch_point();
    if (recycled) walk.visit(task.outputs[0]).buffer = std::move(recycled->buffer);
    if (faults.bits) note_faults(walk, task, faults);
    for (const int node : task.last_read)
      if (!walk.visit(node).survives) walk.visit(node).buffer = {};
  }
  if (const auto fault = fault_of_destinations(walk)) return fault;

  for (int node = 0; node < walk.size(); ++node) {
    Visit& visit = walk.visit(node);
    if (!visit.survives) continue;
    // What reads exposed memory belongs to a live expression, which must read it anew each time.
    // An open node has had the value of some step.
    const bool stays_pending = (visit.node->reads_exposed || visit.node->levels) &&
                               problem.nodes[node].role == Role::Inner;
    if (visit.buffer.data() && !stays_pending)
      publish(*visit.storage, visit.buffer, visit.fault);
    else
      visit.storage->computed_before.store(true, std::memory_order_relaxed);
  }
  return nullptr;
}

}  // namespace sinter::graph
