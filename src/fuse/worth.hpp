// Rough times, in nanoseconds, for choices that come before planning and must take far less.
#pragma once

#include "problem/problem.hpp"
#include "support/tuning.hpp"

namespace sinter::fuse {

/// That of the node alone.
double arithmetic_time(const problem::Problem& problem, int node);

/// Whether a contraction costs too much to be computed twice, and its result is not so much larger
/// than its factors, as the scores of attention are, that storing it would cost more.
bool is_product_worth_storing(const problem::Problem& problem, int node);

/// Writing that many bytes, and reading them back.
double moving_time(double bytes);

/// Decides for one thread whether planning pays, against running the nodes one by one.
class PlanningAccount {
 public:
  /// It does once fusion would have gained as much as planning takes. `forgone` adds up those gains
  /// over the times that the problem has come, so one in a loop costs at most twice the better
  /// choice. Brief planning is done at once, on credit, in the hope that the problem comes again.
  bool is_worth_planning(const problem::Problem& problem, double& forgone);

  /// A problem has found its plan, which repays some credit.
  void note_reuse(const problem::Problem& problem) {
    credit_ += (problem.size() - 1) * tuning::kEvaluationTime;
  }

 private:
  double credit_ = tuning::kPlanningCredit;
  uint32_t revision_ = 0;  // choosing a backend opens a new account
};

}  // namespace sinter::fuse
