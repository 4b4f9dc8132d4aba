#include "problem/verify_recurrences.hpp"

#include <algorithm>

#include "problem/recurrence.hpp"

namespace sinter::problem {
namespace {

bool reads_a(const Problem& problem, const Read& read, Kind kind) {
  return read.node >= 0 && problem.nodes[read.node].recipe.kind == kind;
}

Flaw flaw_of_recurrence(const Problem& problem, int node) {
  const Node& own = problem.nodes[node];
  if (own.layout->rank() != 1 || own.recipe.dims > static_cast<uint64_t>(own.step_count / 2))
    return "must have steps, and a next value for each state";
  for (int i = 0; i < state_count(own.recipe); ++i) {
    const Read &state = problem.read_of(node, 2 * i), &next = problem.read_of(node, 2 * i + 1);
    if (!reads_a(problem, state, Kind::State) || next.dtype != state.dtype ||
        problem.nodes[state.node].recipe.dtype != state.dtype)
      return "has a state that is none, or that changes its dtype";
  }
  return nullptr;
}

Flaw flaw_of_result(const Problem& problem, int node) {
  const Node& own = problem.nodes[node];
  if (!reads_a(problem, problem.read_of(node, 0), Kind::Recurrence)) return "has no recurrence";
  const Node& recurrence = problem.nodes[problem.read_of(node, 0).node];
  const uint64_t leaf = own.recipe.dims, outputs = 2 * recurrence.recipe.dims;
  const bool exists = own.recipe.kind == Kind::Last
                          ? leaf < outputs && leaf % 2 == 0
                          : leaf >= outputs &&
                                leaf < static_cast<uint64_t>(recurrence.step_count) &&
                                own.recipe.dim < own.layout->rank();
  return exists && collected_by(problem, node).dtype == own.recipe.dtype
             ? nullptr
             : "collects what its recurrence does not have";
}

bool states_keep_their_sizes(const Problem& problem, int node) {
  for (int i = 0; i < 2 * state_count(problem.nodes[node].recipe); ++i)
    if (problem.read_of(node, i).layout->sizes !=
        problem.nodes[problem.read_of(node, i / 2 * 2).node].layout->sizes)
      return false;
  return problem.nodes[node].layout->numel > 1;
}

bool is_sound_placeholder(const Problem& problem, int recurrence, int node) {
  const Node& own = problem.nodes[recurrence];
  if (problem.nodes[node].recipe.kind == Kind::Item)
    return problem.read_of(node, 0).layout->sizes[0] == own.layout->numel;
  int listings = 0;
  for (int i = 0; i < state_count(own.recipe); ++i)
    listings += problem.read_of(recurrence, 2 * i).node == node;
  return listings == 1;
}

}  // namespace

Flaw flaw_of_recurring(const Problem& problem, int node) {
  const Node& own = problem.nodes[node];
  const Kind kind = own.recipe.kind;
  if (!is_result(kind) && own.recipe.dim >= kMaxLevels) return "is nested too deeply";
  if (kind == Kind::Recurrence) return flaw_of_recurrence(problem, node);
  if (own.step_count != 1) return "must have one operand";
  if (is_result(kind)) return flaw_of_result(problem, node);
  const Read& operand = problem.read_of(node, 0);
  return operand.dtype == own.recipe.dtype &&
                 operand.layout->rank() == own.layout->rank() + (kind == Kind::Item)
             ? nullptr
             : "has another dtype or rank than its operand";
}

bool recurring_sizes_follow(const Problem& problem, int node) {
  const Recipe& recipe = problem.nodes[node].recipe;
  if (recipe.kind == Kind::Recurrence) return states_keep_their_sizes(problem, node);
  const Read& operand = problem.read_of(node, 0);
  IntList sizes = problem.nodes[node].layout->sizes;
  if (recipe.kind == Kind::Item) sizes.insert(0, operand.layout->sizes[0]);
  if (is_placeholder(recipe.kind)) return sizes == operand.layout->sizes;
  const Read& collected = collected_by(problem, node);
  if (recipe.kind == Kind::Last)
    return sizes == collected.layout->sizes &&
           problem.nodes[node].layout->strides == problem.nodes[collected.node].layout->strides;
  if (sizes[recipe.dim] != problem.nodes[operand.node].layout->numel) return false;
  sizes.erase(recipe.dim);
  return sizes == collected.layout->sizes;
}

bool are_bodies_sound(const Problem& problem) {
  const runtime::PooledVector<uint64_t> levels = open_levels(problem);
  runtime::PooledVector<int> owners(problem.size());
  bool is_sound = true;
  for (int node = 0; node < problem.size(); ++node) {
    const Node& own = problem.nodes[node];
    is_sound &= !levels[node] || own.role == Role::Inner;
    problem.for_each_read(node, [&](const Read& read) {
      is_sound &= reads_a(problem, read, Kind::Recurrence) == is_result(own.recipe.kind);
      if (is_placeholder(own.recipe.kind) && read.node >= 0)
        is_sound &= levels[read.node] >> own.recipe.dim == 0;
    });
    if (own.recipe.kind != Kind::Recurrence) continue;
    is_sound &= levels[node] >> own.recipe.dim == 1;
    for (int i = 0; i < state_count(own.recipe); ++i)
      is_sound &= problem.nodes[problem.read_of(node, 2 * i).node].recipe.dim == own.recipe.dim;
    for (const int placeholder : placeholders_of(problem, levels, node))
      is_sound &= ++owners[placeholder] == 1 && is_sound_placeholder(problem, node, placeholder);
  }
  return is_sound;
}

}  // namespace sinter::problem
