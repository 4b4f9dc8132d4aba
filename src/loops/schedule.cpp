#include "loops/schedule.hpp"

#include <cmath>
#include <optional>
#include <tuple>

#include "loops/cost.hpp"
#include "loops/lanes.hpp"
#include "loops/merge.hpp"
#include "loops/staging.hpp"
#include "loops/strips.hpp"
#include "support/tuning.hpp"

namespace sinter::loops {
namespace {

using Is = Term::Is;

struct Access {
  const Linear* index;
  bool writes;
  double share;  // the elements that it touches, against those of the largest
};

List<Access> accesses_of(const Nest& nest, const List<int>& terms) {
  List<Access> accesses;
  double largest = 1;
  const auto add = [&](const Linear& index, bool writes) {
    accesses.push_back({&index, writes, nest.flow.volume(nest.flow.axes_of(index))});
    largest = std::max(largest, accesses.back().share);
  };
  for (const int term : terms)
    if (nest.flow[term].is == Is::Load) add(nest.flow[term].index, false);
  for (const Output& output : nest.outputs) add(output.index, true);
  for (Access& access : accesses) access.share /= largest;
  return accesses;
}

class Scheduler {
 public:
  /// No vector loop is given to the `serial` axes.
  explicit Scheduler(Nest& nest, Axes serial = 0)
      : nest_(nest),
        serial_(serial),
        flow_(nest.flow),
        terms_(nest.terms()),
        reductions_(flow_.reductions_in(terms_)),
        levels_(nest.levels()),
        accesses_(accesses_of(nest, terms_)),
        colliding_(nest.colliding_axes()) {}

  Schedule run() {
    Schedule result;
    result.vector = choose_vector_axis();
    const int transposed = is_plain_map() && result.vector >= 0 ? stage_transposes(result) : -1;
    const List<int> order = order_axes(result.vector, transposed);
    const Axes shared = shared_axes();
    const auto first_inner = std::ranges::find_if(
        order, [&](int axis) { return axis == result.vector || !has(shared, axis); });
    result.outer.assign(order.begin(), first_inner);
    result.inner.assign(first_inner, order.end());
    if (!result.inner.empty() && has(shared, result.inner[0])) result.columns = result.inner[0];
    if (colliding_ && result.vector >= 0 && has(shared, result.vector))
      result.columns = result.vector;
    if (result.outer.empty()) result.outer.push_back(flow_.add_axis(1));
    result.row = result.outer.back();
    result.outer.pop_back();
    return result;
  }

 private:
  bool is_plain_map() const {
    return reductions_.empty() && !nest_.is_ordered() && nest_.is_one_level(levels_);
  }

  // Returns the axis that must become the rows, if any.
  int stage_transposes(Schedule& result) const {
    const int rows = stage_transposed_outputs(nest_, result);
    return rows >= 0 ? rows : stage_transposed_inputs(nest_, result);
  }

  // Each level's axes enclose all others. Within a level, memory is gone through in its own order.
  List<int> order_axes(int vector, int transposed) const {
    List<std::tuple<bool, ptrdiff_t, bool, bool, double, int>> ranks;
    for_each_axis(nest_.parallel, [&](int axis) {
      const auto outside =
          std::ranges::count_if(levels_, [&](Axes level) { return !has(level, axis); });
      ranks.emplace_back(axis != nest_.chunk_axis, outside, axis == vector, axis == transposed,
                         -distance_along(axis), axis);
    });
    std::ranges::sort(ranks);
    List<int> order;
    for (const auto& rank : ranks) order.push_back(std::get<int>(rank));
    Axes left = colliding_;
    for (int& axis : order)
      if (has(colliding_, axis)) axis = std::countr_zero(std::exchange(left, left & (left - 1)));
    return order;
  }

  // Those that threads can share, since nothing is reduced or stored outside their loops.
  Axes shared_axes() const {
    Axes shared = ~nest_.bound_axes() & ~colliding_;
    for (const int reduction : reductions_) shared &= flow_[reduction].scope;
    for (const Output& output : nest_.outputs) shared &= nest_.axes_of(output);
    return nest_.chunk_axis < 0 ? shared : shared | axis_bit(nest_.chunk_axis);
  }

  // How far memory moves in one step, as a sum of logarithms so that no one access decides.
  double distance_along(int axis) const {
    double distance = 0;
    for (const Access& access : accesses_)
      distance += (access.writes ? 2 : 1) *
                  std::log2(1 + std::abs(access.index->factor_of(axis).roughly()));
    return distance;
  }

  // Whether the lanes differ only by an index that is computed within a row.
  static bool stays_near(const Linear& index, int axis) {
    return index.factor_of(axis) == 0 &&
           std::ranges::all_of(index.parts, [](const Linear::Part& part) {
             return part.variable < kMaxAxes || part.factor == 1;
           });
  }

  double lane_cost(const Access& access, int axis) const {
    if (is_gathered(flow_, *access.index, axis)) {
      if (!access.writes) return tuning::kGatherCost;
      return stays_near(*access.index, axis) ? tuning::kNearScatterCost : tuning::kScatterCost;
    }
    const Size stride = abs(access.index->factor_of(axis));
    if (stride <= tuning::kFewChannels) return stride > 1 ? tuning::kShuffleCost : 1;
    return stride.roughly() * (access.writes ? 2 : 1);
  }

  // What an element costs if `axis` is the vector loop, in units of a contiguous load.
  double vector_cost(int axis) const {
    auto cost = static_cast<double>(terms_.size());
    double updates = 0;  // a scatter makes none for idle lanes
    for (const Access& access : accesses_)
      (access.writes && nest_.scatters() ? updates : cost) +=
          access.share * lane_cost(access, axis);
    const bool is_wide = element_size(flow_[nest_.main_output().term].dtype) > 4;
    const double lanes = tuning::kLanes / (is_wide && is_plain_map() ? 2.0 : 1.0);
    return updates + cost * (1 + lanes / flow_.extents[axis].roughly());
  }

  // Lanes that each run along a row of their own scatter every store, which costs more than taking
  // cheap terms one at a time.
  bool is_better_scanned_by_rows(int vector) const {
    if (nest_.steps < 0) return false;
    const Linear& index = nest_.main_output().index;
    return abs(index.factor_of(nest_.steps)) == 1 &&
           index.factor_of(vector) > kernel::kMaxFixedStride && has_cheap_steps(nest_);
  }

  int choose_vector_axis() const {
    Axes candidates = nest_.parallel & ~serial_ & ~(colliding_ - std::bit_floor(colliding_));
    for (const int reduction : reductions_)
      if (flow_[reduction].traversal == Traversal::Lanes) candidates &= ~flow_.axes_of(reduction);
    int best = -1;
    for_each_axis(candidates, [&](int axis) {
      if (axis != nest_.chunk_axis && (best < 0 || vector_cost(axis) <= vector_cost(best)))
        best = axis;
    });
    if (best >= 0 && !serial_ && is_better_scanned_by_rows(best)) return -1;
    if (!is_plain_map()) return best;
    for_each_axis(candidates, [&](int axis) {
      if (nest_.main_output().index.factor_of(axis) == 1 && flow_.extents[axis] >= tuning::kLanes)
        best = axis;
    });
    // A few inputs are transposed on the way in. With more, the outputs are on the way out.
    for_each_axis(best >= 0 && gathers_too_much(nest_, best) ? candidates : 0, [&](int axis) {
      if (flow_.extents[axis] >= tuning::kLanes && !gathers_too_much(nest_, axis)) best = axis;
    });
    return best;
  }

  Nest& nest_;
  const Axes serial_;
  Dataflow& flow_;
  const List<int> terms_, reductions_;
  const List<Axes> levels_;
  const List<Access> accesses_;
  const Axes colliding_;
};

// A single element still gets a vector loop, so that it shares the kernel of longer tensors.
void add_vector_axis(Nest& nest) {
  const Linear axis = Linear::of(nest.flow.add_axis(1));
  const List<int> terms = nest.terms();
  for (Output& output : nest.outputs) output.index.add(axis);
  for (const int term : terms)
    if (nest.flow[term].is == Is::Load || nest.flow[term].is == Is::Position)
      nest.flow.edit(term).index.add(axis);
  nest.flow.update_axes(terms);
  nest.update_parallel();
}

// The vector loop must go across the rows, and have enough of them.
std::optional<Schedule> across_rows(Nest& nest, Axes rows) {
  turn_rows(nest, rows);
  turn_all_pairs(nest);
  Schedule result = Scheduler(nest, rows).run();
  Axes wide = 0;
  for_each_axis(vector_axes(nest, result), [&](int axis) {
    if (nest.flow.extents[axis] >= tuning::kLanes) wide |= axis_bit(axis);
  });
  for (const int term : nest.terms())
    if (axes_in(nest.flow[term].over) & rows && !(nest.flow.axes_of(term) & wide))
      return std::nullopt;
  return stage_rows(nest, rows, result) ? std::optional(result) : std::nullopt;
}

Schedule across_or_along_rows(Nest& nest) {
  if (const Axes rows = rows_to_turn(nest)) {
    Nest turned = nest;
    if (std::optional<Schedule> result = across_rows(turned, rows)) {
      nest = std::move(turned);
      return std::move(*result);
    }
  }
  turn_all_pairs(nest);
  if (!nest.parallel && !nest.bound_axes() && !nest.scatters()) add_vector_axis(nest);
  return Scheduler(nest).run();
}

bool goes_down_columns(const Nest& nest, const Schedule& schedule) {
  const Axes bound = nest.bound_axes();
  if (has(bound, schedule.vector) || !schedule.staged.empty()) return false;
  return std::ranges::any_of(nest.terms(), [&](int id) {
    const Term& term = nest.flow[id];
    return term.is == Is::Load && term.index.factor_of(schedule.vector) != 0 &&
           nest.flow.axes_of(term.index) & bound;
  });
}

// Beyond these, a recurrence or a sum of columns goes through each step's memory in order, with its
// states in L1.
int few_lanes_of(const Nest& nest, const Schedule& schedule) {
  if (schedule.vector < 0) return 0;
  const Size lanes = nest.flow.extents[schedule.vector];
  if (nest.steps < 0)
    return goes_down_columns(nest, schedule) && lanes <= tuning::kMostColumnsInRegisters
               ? kernel::kMaxFewLanes
               : 0;
  if (lanes > tuning::kMostLanesInRegisters) return 0;
  return lanes < 16 ? 8 : lanes < 32 ? 16 : 32;
}

}  // namespace

Axes vector_axes(const Nest& nest, const Schedule& schedule) {
  Axes axes = schedule.vector < 0 ? 0 : axis_bit(schedule.vector);
  for (const int reduction : nest.reductions())
    if (const Term& term = nest.flow[reduction]; term.traversal == Traversal::Lanes)
      axes |= axis_bit(term.over.back());
  return axes;
}

Schedule schedule(Nest& nest) {
  merge_axes(nest);
  bare_short_rows(nest);
  Schedule result = across_or_along_rows(nest);
  stage_repeated_inputs(nest, result);
  result.strip = strip_of_rows(nest, result);
  result.few_lanes = few_lanes_of(nest, result);
  return result;
}

}  // namespace sinter::loops
