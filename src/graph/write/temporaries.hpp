// The pending nodes under a write's source, if nothing else can reach them: those of
// `sum(a * b)` in `x -= sum(a * b)`. They end with the write, so it needs no claims, and leaves
// them no values.
#pragma once

#include <span>

#include "graph/storage/node.hpp"
#include "problem/problem.hpp"

namespace sinter::graph {

/// What becomes of a write's source.
enum class Fate {
  LivesOn,
  ExpressionEnds,  ///< and its tokens with it
  TensorEnds,      ///< its one step has no counted token
};

/// All that a kernel assumes of a pending leaf, apart from its node's steps.
struct Temporary {
  problem::Recipe recipe;
  const Layout *layout, *view;
  int64_t offset;
  int32_t step, step_count;  ///< the leaf's own number, and the count of its node's
};
static_assert(std::has_unique_object_representations_v<Temporary>);

/// The steps of a source, and then those of each pending leaf among them, breadth first.
struct Unfolded {
  static constexpr size_t kMaxTemporaries = 8;

  // The unions keep the arrays from being cleared, which would take longer than filling them.
  union {
    Step steps[detail::kMaxSteps];
  };
  union {
    Temporary temporaries[kMaxTemporaries];
  };
  size_t step_count = 0, temporary_count = 0;

  Unfolded() {}  // NOLINT(modernize-use-equals-default): that would be deleted

  /// Returns false if there are too many, or if one outlives the write.
  bool take(std::span<const Step> source, Fate fate);

  std::span<const Step> all_steps() const { return {steps, step_count}; }
  std::span<const Temporary> all_temporaries() const { return {temporaries, temporary_count}; }
};

/// The same form, from the problem of such a write.
struct UnfoldedProblem {
  runtime::PooledVector<problem::BareStep> steps;
  runtime::PooledVector<Temporary> temporaries;

  /// Returns false if a node is read twice, or if they would not fit an Unfolded.
  bool take(const problem::Problem& problem);
};

}  // namespace sinter::graph
