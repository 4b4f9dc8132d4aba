// How a problem holds a `scan`.
//
// One step is written as ordinary nodes, the *body*, which start from States and Items. A
// Recurrence node ties the ends together, and has no value. Its results are Stacked and Last nodes:
//
//   t0 = state(in1)                  in1 at first, and then t2 of the step before
//   t1 = item(in2)                   the slice of in2 for this step
//   t2 = add(t0, t1)
//   t3 = recurrence(t0, t2, t2)      each state with its next value, and then the outputs
//   t4 = stacked(t3)                 the output of every step
//
// A node of the body is *open*: it has a value in each step and none outside, so it is never
// stored for the user. A scan in the body of another is one *level* deeper.
#pragma once

#include "problem/problem.hpp"
#include "runtime/allocator.hpp"

namespace sinter::problem {

inline constexpr int kMaxLevels = 64;

constexpr bool is_placeholder(Kind kind) { return kind == Kind::State || kind == Kind::Item; }
constexpr bool is_result(Kind kind) { return kind == Kind::Stacked || kind == Kind::Last; }

/// The leaves of a Recurrence are a State and its next value, for each state, and then the outputs.
inline int state_count(const Recipe& recurrence) { return static_cast<int>(recurrence.dims); }

template <class Problem>
const auto& next_of(const Problem& problem, int recurrence, int state) {
  int leaf = 0;
  while (problem.read_of(recurrence, leaf).node != state) leaf += 2;
  return problem.read_of(recurrence, leaf + 1);
}

/// What a Stacked or a Last node collects: an output, or a State.
template <class Problem>
const auto& collected_by(const Problem& problem, int result) {
  return problem.read_of(problem.read_of(result, 0).node,
                         static_cast<int>(problem.nodes[result].recipe.dims));
}

/// For each node, a bit for each level at which it is open.
template <class Problem>
runtime::PooledVector<uint64_t> open_levels(const Problem& problem) {
  runtime::PooledVector<uint64_t> levels(problem.size());
  const auto level_of = [&](int node) { return uint64_t{1} << problem.nodes[node].recipe.dim; };
  for (int node = 0; node < problem.size(); ++node) {
    const Kind kind = problem.nodes[node].recipe.kind;
    problem.for_each_read(node, [&](const auto& read) {
      if (read.node >= 0) levels[node] |= levels[read.node];
    });
    if (is_placeholder(kind) || kind == Kind::Recurrence) levels[node] |= level_of(node);
    if (is_result(kind)) levels[node] &= ~level_of(problem.read_of(node, 0).node);
  }
  return levels;
}

/// The States and Items of a Recurrence.
template <class Problem>
runtime::PooledVector<int> placeholders_of(const Problem& problem, std::span<const uint64_t> levels,
                                           int recurrence) {
  const int level = problem.nodes[recurrence].recipe.dim;
  runtime::PooledVector<uint8_t> is_in_body(recurrence + 1);
  runtime::PooledVector<int> found;
  is_in_body[recurrence] = 1;
  for (int node = recurrence + 1; node-- > 0;) {
    if (!is_in_body[node]) continue;
    const Recipe& recipe = problem.nodes[node].recipe;
    if (is_placeholder(recipe.kind) && recipe.dim == level) found.push_back(node);
    problem.for_each_read(node, [&](const auto& read) {
      if (read.node >= 0 && levels[read.node] >> level & 1) is_in_body[read.node] = 1;
    });
  }
  return found;
}

}  // namespace sinter::problem
