#include "loops/strips.hpp"

#include "loops/cost.hpp"
#include "support/tuning.hpp"

namespace sinter::loops {
namespace {

using Is = Term::Is;

bool is_single_vector_loop(const Nest& nest, const Schedule& schedule) {
  return schedule.inner.size() == 1 && schedule.has_tiles() && nest.chunk_axis < 0 &&
         nest.is_one_level(nest.levels());
}

// What a term takes that is worth leaving the order of memory for.
double instructions_to_spare(const Dataflow& flow, int id, const Schedule& schedule) {
  const Term& term = flow[id];
  const Axes axes = term.is == Is::Within ? flow.axes_of(term.index) : flow.axes_of(id);
  if (!has(axes, schedule.vector) || has(axes, schedule.row)) return 0;
  if (term.is == Is::Within) return tuning::kMaskInstructions;
  if (term.is == Is::Checked) return tuning::kCheckInstructions;
  const bool gathers = term.is == Is::Load && !schedule.stages_load(id) &&
                       is_gathered(flow, term.index, schedule.vector);
  return gathers ? tuning::kGatherInstructions : 0;
}

// Each row moves every operand on and starts the vector loop, which a short one does not repay.
bool is_mostly_starts(const Dataflow& flow, const List<int>& terms, const Schedule& schedule) {
  const auto is_load = [&](int term) { return flow[term].is == Is::Load; };
  return std::ranges::count_if(terms, is_load) >= tuning::kLoadsWorthAStrip &&
         flow.extents[schedule.vector] <= static_cast<int64_t>(tuning::kLanesOfAStart);
}

}  // namespace

Size strip_of_rows(const Nest& nest, const Schedule& schedule) {
  if (schedule.vector < 0 || nest.is_ordered()) return 0;
  const Dataflow& flow = nest.flow;
  const List<int> terms = nest.terms();
  double spared = 0;
  for (const int id : terms) spared += instructions_to_spare(flow, id, schedule);
  const bool is_short = flow.extents[schedule.vector].roughly() <= 2 * tuning::kLanesOfAStart;
  const bool gains = spared * (is_short ? 2 : 1) >= tuning::kWorthAStrip ||
                     is_mostly_starts(flow, terms, schedule);
  if (!gains || !is_single_vector_loop(nest, schedule) || flow.extents[schedule.row] == 1) return 0;
  const double rows = tuning::kStripElements / flow.extents[schedule.vector].roughly();
  return std::max(tuning::kFewestRowsInAStrip, static_cast<int64_t>(rows));
}

}  // namespace sinter::loops
