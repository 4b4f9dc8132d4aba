#include "fuse/worth.hpp"

#include "fuse/recording.hpp"
#include "loops/cost.hpp"
#include "native/policy.hpp"
#include "procedure/procedure.hpp"

namespace sinter::fuse {
namespace {

// Single nodes need kernels of their own, which the user would wait for or find missing.
bool kernels_are_cheap() {
  const Backend backend = native::settled_policy().backend;
  return !works_with_bundles() && (backend == Backend::Auto || backend == Backend::Interpreter);
}

}  // namespace

bool is_product_worth_storing(const problem::Problem& problem, int node) {
  const problem::Node& own = problem.nodes[node];
  const auto elements = static_cast<double>(own.layout->numel);
  double factors = 0;
  problem.for_each_read(
      node, [&](const problem::Read& read) { factors += static_cast<double>(read.layout->numel); });
  const auto terms = static_cast<double>(terms_of(problem, node));
  return terms > tuning::kWorthKeeping &&
         (terms >= tuning::kTermsWorthStoring || elements <= factors ||
          elements * static_cast<double>(element_size(own.recipe.dtype)) <= tuning::kOwnCacheBytes);
}

double arithmetic_time(const problem::Problem& problem, int node) {
  const problem::Node& own = problem.nodes[node];
  if (own.recipe.kind == problem::Kind::Contract)
    return static_cast<double>(own.layout->numel) *
           loops::time_per_element(static_cast<double>(terms_of(problem, node)), own.recipe.dtype);
  if (own.recipe.kind == problem::Kind::Reduce || own.recipe.kind == problem::Kind::Scatter)
    return static_cast<double>(problem.read_of(node, 0).layout->numel) *
           (own.recipe.kind == problem::Kind::Reduce ? loops::time_per_element(1, own.recipe.dtype)
                                                     : tuning::kScalarTime);
  if (own.recipe.kind == problem::Kind::Procedure) {
    const problem::Job job = job_of(problem, node);
    const int64_t cores = own.layout->numel / job.result().elements();
    return static_cast<double>(cores) * procedure::time_of(job);
  }
  if (own.recipe.kind == problem::Kind::Stacked)
    return static_cast<double>(own.layout->numel) * tuning::kScalarTime;
  double time = own.recipe.kind == problem::Kind::Lookup
                    ? loops::time_per_element(tuning::kGatherInstructions, own.recipe.dtype)
                    : 0;
  for (const auto& [code, source] : problem.steps_of(node))
    if (code.arity > 0)
      time += loops::time_per_element(loops::instructions_of(code), code.takes[0]);
  return time * static_cast<double>(own.layout->numel);
}

double moving_time(double bytes) { return 2 * bytes * loops::time_per_byte(bytes); }

bool PlanningAccount::is_worth_planning(const problem::Problem& problem, double& forgone) {
  double planning = 0;
  for (const problem::Node& node : problem.nodes) {
    const bool has_loops =
        node.recipe.kind == problem::Kind::Concatenate || node.recipe.kind == problem::Kind::Reduce;
    planning +=
        tuning::kNodePlanningTime +
        node.step_count * (has_loops ? tuning::kLoopPlanningTime : tuning::kStepPlanningTime);
    const double bytes = static_cast<double>(node.layout->numel) *
                         static_cast<double>(element_size(node.recipe.dtype));
    if (node.role == problem::Role::Inner) forgone += tuning::kEvaluationTime + moving_time(bytes);
  }
  if (planning <= std::max(forgone, tuning::kTrivialPlanningTime) || !kernels_are_cheap())
    return true;
  if (const uint32_t now = native::settled_policy().revision; std::exchange(revision_, now) != now)
    credit_ = tuning::kPlanningCredit;
  credit_ = std::min(credit_, tuning::kPlanningCredit);
  if (planning > std::min(credit_, tuning::kBriefPlanningTime)) return false;
  credit_ -= planning;
  return true;
}

}  // namespace sinter::fuse
