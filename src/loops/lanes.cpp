#include "loops/lanes.hpp"

#include "loops/cost.hpp"
#include "support/tuning.hpp"

namespace sinter::loops {
namespace {

using Is = Term::Is;

bool is_in_lanes(const Term& term) {
  return term.is == Is::Reduce && term.traversal == Traversal::Lanes;
}

bool is_worth_turning(const Dataflow& flow, const Term& term) {
  const double results = flow.volume(term.scope);
  if (term.chunk != 0 || term.over.size() > 1 || is_complex(term.dtype) ||
      results < tuning::kFewestTurnedRows)
    return false;
  const int axis = term.over[0];
  double rows = 1;
  for (const int inner : flow.needed_by({term.operands[0]})) {
    if (!has(flow.axes_of(inner), axis)) continue;
    if (flow[inner].is == Is::Reduce) return false;
    if (flow[inner].is == Is::Load)
      rows = std::max(rows, flow.volume(flow.axes_of(inner) & ~axis_bit(axis)));
  }
  return flow.extents[axis] <= (results >= tuning::kSeveralResults * rows
                                    ? tuning::kLongestSharedTurnedRow
                                    : tuning::kLongestTurnedRow);
}

bool are_steps_worth_turning(const Nest& nest) {
  if (nest.steps < 0 || !steps_along_rows(nest)) return false;
  const Size steps = nest.flow.extents[nest.steps];
  if (element_size(nest.flow[nest.main_output().term].dtype) >= 8 &&
      steps >= tuning::kShortestUnturnedWideScan && has_cheap_steps(nest))
    return false;
  return steps > tuning::kFewChannels && steps <= tuning::kLongestTurnedScan &&
         nest.flow.volume(nest.parallel) >= tuning::kFewestTurnedRows;
}

}  // namespace

void bare_short_rows(Nest& nest) {
  Dataflow& flow = nest.flow;
  for (const int reduction : nest.reductions()) {
    const Term& term = flow[reduction];
    if (!term.is_chunk() && flow.volume(axes_in(term.over)) <= tuning::kLongestBareRow &&
        flow.extents[term.over[0]] <= term.run && flow.volume(term.scope) >= tuning::kEnoughRows)
      flow.edit(reduction).chunk = 0;
  }
}

void turn_all_pairs(Nest& nest) {
  Dataflow& flow = nest.flow;
  const List<int> reductions = nest.reductions();
  // A sum that must run in lanes, as in a softmax, leaves no vector loop to its results' axes.
  Axes free = nest.parallel;
  for (const int reduction : reductions)
    if (is_in_lanes(flow[reduction]) && flow[reduction].is_ordered())
      free &= ~flow.axes_of(reduction);
  for (const int reduction : reductions) {
    const Term& term = flow[reduction];
    if (!is_in_lanes(term) || term.is_ordered() || term.over.size() > 1) continue;
    Axes candidates = term.scope & free;
    for (const int inner : candidates ? flow.needed_by({term.operands[0]}) : List<int>())
      if ((flow[inner].is == Is::Load || is_in_lanes(flow[inner])) &&
          has(flow.axes_of(inner), term.over[0]))
        candidates &= ~flow.axes_of(inner);
    for_each_axis(candidates, [&](int axis) {
      if (flow.extents[axis] >= tuning::kLanes) flow.edit(reduction).traversal = Traversal::Serial;
    });
  }
}

bool steps_along_rows(const Nest& nest) {
  const Dataflow& flow = nest.flow;
  const auto is_row = [&](const Linear& index) {
    return index.factor_of(nest.steps) == 1 && flow.axes_of(index) & nest.parallel;
  };
  return std::ranges::any_of(nest.outputs, is_row, &Output::index) ||
         std::ranges::any_of(nest.terms(), [&](int term) {
           return flow[term].is == Is::Load && is_row(flow[term].index);
         });
}

bool has_cheap_steps(const Nest& nest) {
  double instructions = 0;
  for (const int term : nest.terms())
    if (has(nest.flow.axes_of(term), nest.steps)) instructions += instructions_of(nest.flow[term]);
  return instructions <= tuning::kWorthKeeping;
}

Axes rows_to_turn(const Nest& nest) {
  if (are_steps_worth_turning(nest)) return axis_bit(nest.steps);
  Axes turned = 0, refused = 0;
  for (const int id : nest.terms()) {
    const Term& term = nest.flow[id];
    if (is_in_lanes(term))
      (is_worth_turning(nest.flow, term) ? turned : refused) |= axes_in(term.over);
  }
  return turned & ~refused;
}

void turn_rows(Nest& nest, Axes rows) {
  for (const int reduction : nest.reductions())
    if (Term& term = nest.flow.edit(reduction); is_in_lanes(term) && has(rows, term.over[0]))
      term.traversal = term.is_ordered() ? Traversal::Folded : Traversal::Serial;
}

}  // namespace sinter::loops
