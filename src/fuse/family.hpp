// The plans of problems that have one structure, and differ in their sizes, strides or offsets.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "fuse/plan.hpp"

namespace sinter::fuse {

/// A problem taken apart into its structure and its numbers (problem/shaped.hpp).
struct Parts {
  std::vector<uint64_t> structure;
  std::vector<int64_t> numbers;

  void take_from(const problem::Problem& problem);
};

class Family {
 public:
  explicit Family(const Parts& first) : first_(first), varies_(first.numbers.size()) {}

  bool includes(const Parts& parts) const { return parts.structure == first_.structure; }
  /// Until it does, its plans never change.
  bool varies() const { return std::ranges::count(varies_, 1) > 0; }

  /// One of its plans, with the numbers worked out for `problem`; or null if none serves that.
  const std::shared_ptr<Plan>* fitted(const problem::Problem& problem, const Parts& parts);

  /// After `fitted` has found none: a plan for `problem`, and for a range of sizes around its own.
  const std::shared_ptr<Plan>& add(const problem::Problem& problem, const Parts& parts);

 private:
  struct Member {
    std::shared_ptr<Plan> plan;
    problem::Formulas formulas;
    double elements;  // of the problem that the plan's estimates are for
  };

  bool keeps_constants(const Parts& parts);

  const Parts first_;
  // Only the numbers that have changed get formulas, so that most plans have none.
  std::vector<uint8_t> varies_;
  std::vector<Member> members_;  // the last used first
};

}  // namespace sinter::fuse
