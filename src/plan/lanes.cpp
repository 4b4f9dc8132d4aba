#include "plan/lanes.hpp"

#include <algorithm>

#include "plan/reduction_order.hpp"

namespace sinter::plan {
namespace {

using Is = Term::Is;

// Up to these lengths, transposing a row costs less than folding its lanes: if it is read once, and
// if it goes into several results.
constexpr int64_t kShortRow = 31, kShortSharedRow = 64;
constexpr double kSeveralResults = 4, kFewestResults = 32;
// A tile of such rows, as wide as a vector, stays in the second-level cache.
constexpr int64_t kLongestScan = 2048;

bool is_short(const Dataflow& flow, int reduction) {
  const Term& term = flow[reduction];
  const double results = flow.volume(flow.axes_of(reduction));
  if (term.stage != Term::Stage::Whole || term.chunk != 0 || is_complex(term.dtype) ||
      results < kFewestResults)
    return false;
  double rows = 1;
  for (const int inner : flow.needed_by({term.operands[0]})) {
    if (!(flow.axes_of(inner) & axis_bit(term.axis))) continue;
    if (flow[inner].is == Is::Reduce) return false;
    if (flow[inner].is == Is::Load)
      rows = std::max(rows, flow.volume(flow.axes_of(inner) & ~axis_bit(term.axis)));
  }
  return flow.extents[term.axis] <=
         (results >= kSeveralResults * rows ? kShortSharedRow : kShortRow);
}

}  // namespace

void turn_all_pairs(Nest& nest) {
  Dataflow& flow = nest.flow;
  // A sum that must run in lanes, as in a softmax, leaves no vector loop to its results' axes.
  Axes free = nest.parallel;
  for (const int reduction : nest.reductions())
    if (flow[reduction].order == Order::Lanes && is_ordered(flow, reduction))
      free &= ~flow.axes_of(reduction);
  for (const int reduction : nest.reductions()) {
    const Term& term = flow[reduction];
    if (term.order != Order::Lanes || is_ordered(flow, reduction)) continue;
    Axes candidates = flow.axes_of(reduction) & free;
    for (const int inner : flow.needed_by({term.operands[0]})) {
      const bool streams = flow[inner].is == Is::Load ||
                           (flow[inner].is == Is::Reduce && flow[inner].order == Order::Lanes);
      if (streams && flow.axes_of(inner) & axis_bit(term.axis)) candidates &= ~flow.axes_of(inner);
    }
    for_each_axis(candidates, [&](int axis) {
      if (axis != nest.chunk_axis && flow.extents[axis] >= kVectorWorthy)
        flow.edit(reduction).order = Order::Serial;
    });
  }
}

Axes turn_short_rows(Nest& nest) {
  Dataflow& flow = nest.flow;
  Axes turned = 0, refused = 0;
  for (const int id : nest.terms()) {
    const Term& term = flow[id];
    if (term.is == Is::Reduce && term.order == Order::Lanes)
      (is_short(flow, id) ? turned : refused) |= axis_bit(term.axis);
    if (term.is == Is::Scan && nest.outputs[0].index.factor_of(term.axis) == 1 &&
        flow.extents[term.axis] <= kLongestScan &&
        flow.volume(nest.parallel & ~axis_bit(term.axis)) >= kFewestResults)
      turned |= axis_bit(term.axis);
  }
  turned &= ~refused;
  for (const int reduction : nest.reductions())
    if (flow[reduction].order == Order::Lanes && turned & axis_bit(flow[reduction].axis))
      flow.edit(reduction).order = is_ordered(flow, reduction) ? Order::Tree : Order::Serial;
  return turned;
}

}  // namespace sinter::plan
