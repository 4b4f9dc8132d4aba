#include "plan/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "plan/group.hpp"
#include "plan/lanes.hpp"
#include "plan/reduction_order.hpp"
#include "plan/staging.hpp"

namespace sinter::plan {
namespace {

using Is = Term::Is;

// A kernel with more elements than this must leave threads something to share.
constexpr double kWorthThreads = 1 << 18;

struct Access {
  const Linear* index;
  int64_t size;
  bool writes;
};

std::vector<Access> accesses_of(const Nest& nest, const std::vector<int>& terms) {
  std::vector<Access> accesses;
  for (const int term : terms)
    if (nest.flow[term].is == Is::Load)
      accesses.push_back({&nest.flow[term].index, element_size(nest.flow[term].dtype), false});
  for (const Output& output : nest.outputs)
    accesses.push_back({&output.index, element_size(nest.flow[output.term].dtype), true});
  return accesses;
}

class Scheduler {
 public:
  /// No vector loop is given to the `serial` axes.
  Scheduler(Nest& nest, Form form, Axes serial = 0)
      : nest_(nest),
        basic_(form.basic),
        serial_(serial),
        flow_(nest.flow),
        terms_(nest.terms()),
        reductions_(nest.reductions()),
        accesses_(accesses_of(nest, terms_)) {
    for (const int term : terms_)
      if (flow_[term].is == Is::Scan) scan_axis_ = flow_[term].axis;
  }

  Schedule run() {
    Schedule result;
    result.vector = choose_vector_axis();
    std::vector<int> order;
    for_each_axis(nest_.parallel, [&](int axis) { order.push_back(axis); });
    const bool only_maps = reductions_.empty() && scan_axis_ < 0;
    const int transposed =
        only_maps && result.vector >= 0 ? stage_transposed_inputs(nest_, result) : -1;
    // A reduction is computed once only if the axes that it depends on enclose all others.
    std::ranges::sort(order, {}, [&](int axis) {
      const auto dependents = std::ranges::count_if(
          reductions_, [&](int r) { return flow_.axes_of(r) & axis_bit(axis); });
      return std::tuple(axis != nest_.chunk_axis, axis == scan_axis_, -dependents,
                        axis == result.vector, axis == transposed, -distance_along(axis), axis);
    });

    Axes enclosing = ~bound_axes(nest_);
    for (const int reduction : reductions_)
      if (flow_[reduction].stage != Term::Stage::Finish) enclosing &= flow_.axes_of(reduction);
    if (nest_.chunk_axis >= 0) enclosing |= axis_bit(nest_.chunk_axis);
    const auto first_inner = std::ranges::find_if(
        order, [&](int axis) { return axis == result.vector || !(enclosing & axis_bit(axis)); });
    result.outer.assign(order.begin(), first_inner);
    result.inner.assign(first_inner, order.end());
    result.splits_columns = !result.inner.empty() && enclosing & axis_bit(result.inner[0]);
    if (result.outer.empty() && !result.splits_columns) refuse_serial_work();

    if (result.outer.empty()) result.outer.push_back(flow_.add_axis(1));
    result.row = result.outer.back();
    result.outer.pop_back();
    return result;
  }

 private:
  // How far memory moves in one step, as a sum of logarithms so that no one access decides.
  double distance_along(int axis) const {
    double distance = 0;
    for (const Access& access : accesses_)
      distance += (access.writes ? 2 : 1) *
                  std::log2(1 + std::abs(static_cast<double>(access.index->factor_of(axis))));
    return distance;
  }

  // The elements that the access touches, against those of the largest.
  double share_of(const Access& access) const {
    if (basic_) return 1;
    const auto size = [&](const Access& a) { return flow_.volume(flow_.axes_of(*a.index)); };
    return size(access) / size(std::ranges::max(accesses_, {}, size));
  }

  // What an element costs if `axis` is the vector loop, in units of a contiguous load.
  double vector_cost(int axis) const {
    double cost = 0;
    for (const Access& access : accesses_) {
      const int64_t stride = std::abs(access.index->factor_of(axis));
      Linear computed = *access.index;
      std::erase_if(computed.parts,
                    [](const Linear::Part& part) { return part.variable < kMaxAxes; });
      const bool scattered =
          stride > kernel::kMaxFixedStride || flow_.axes_of(computed) & axis_bit(axis);
      const int gather = basic_ ? 8 : 32, scatter = 4 * gather, shuffle = stride > 1 ? 3 : 1;
      cost += share_of(access) * (scattered ? (access.writes ? scatter : gather) : shuffle);
    }
    const auto extent = static_cast<double>(flow_.extents[axis]);
    return (cost + static_cast<double>(terms_.size())) * (1 + kVectorWorthy / extent);
  }

  // Lanes that each run along a row of their own scatter every store, which costs more than taking
  // cheap terms one at a time.
  bool is_better_scanned_by_rows(int vector) const {
    const Output& output = nest_.outputs[0];
    return scan_axis_ >= 0 && output.index.factor_of(scan_axis_) == 1 &&
           output.index.factor_of(vector) > kernel::kMaxFixedStride &&
           flow_.cost_along(output.term, axis_bit(scan_axis_)) <= kCostOfStoring;
  }

  int choose_vector_axis() const {
    Axes candidates = nest_.parallel & ~serial_;
    for (const int reduction : reductions_)
      if (flow_[reduction].order == Order::Lanes) candidates &= ~flow_.axes_of(reduction);
    int best = -1;
    for_each_axis(candidates, [&](int axis) {
      if (axis != scan_axis_ && axis != nest_.chunk_axis &&
          (best < 0 || vector_cost(axis) <= vector_cost(best)))
        best = axis;
    });
    if (best >= 0 && !serial_ && is_better_scanned_by_rows(best)) return -1;
    // Inputs can be transposed on the way in, but outputs not on the way out.
    for_each_axis(reductions_.empty() && scan_axis_ < 0 ? candidates : 0, [&](int axis) {
      if (nest_.outputs[0].index.factor_of(axis) == 1 && flow_.extents[axis] >= kVectorWorthy)
        best = axis;
    });
    return best;
  }

  // A reduction that stands before every loop keeps the whole kernel on one thread.
  void refuse_serial_work() const {
    if (flow_.volume(nest_.parallel) < kWorthThreads) return;
    for (const int reduction : reductions_)
      if (flow_[reduction].stage == Term::Stage::Whole &&
          !(flow_.axes_of(reduction) & nest_.parallel) &&
          !(nest_.parallel & axis_bit(flow_[reduction].axis)))
        throw MustStore{flow_.node_of(reduction), Reason::LoopOrder};
  }

  Nest& nest_;
  const bool basic_;
  const Axes serial_;
  Dataflow& flow_;
  const std::vector<int> terms_, reductions_;
  const std::vector<Access> accesses_;
  int scan_axis_ = -1;
};

// A single element still gets a vector loop, so that it shares the kernel of longer tensors.
void add_vector_axis(Nest& nest) {
  const Linear axis = Linear::of(nest.flow.add_axis(1));
  nest.parallel = nest.flow.axes_of(axis);
  for (Output& output : nest.outputs) output.index.add(axis);
  for (const int term : nest.terms())
    if (nest.flow[term].is == Is::Load || nest.flow[term].is == Is::Position)
      nest.flow.edit(term).index.add(axis);
}

// The vector loop must go across the rows, and have enough of them.
std::optional<Schedule> across_short_rows(Nest& nest, Form form) {
  const Axes turned = turn_short_rows(nest);
  if (!turned) return std::nullopt;
  turn_all_pairs(nest);
  Schedule result = Scheduler(nest, form, turned).run();
  Axes wide = 0;
  for_each_axis(vector_axes(nest, result), [&](int axis) {
    if (nest.flow.extents[axis] >= kVectorWorthy) wide |= axis_bit(axis);
  });
  for (const int term : nest.terms())
    if (const int axis = nest.flow[term].axis;
        axis >= 0 && turned & axis_bit(axis) && !(nest.flow.axes_of(term) & wide))
      return std::nullopt;
  return stage_rows(nest, turned, result) ? std::optional(result) : std::nullopt;
}

Schedule along_rows(Nest& nest, Form form) {
  turn_all_pairs(nest);
  if (!nest.parallel && !bound_axes(nest)) add_vector_axis(nest);
  return Scheduler(nest, form).run();
}

}  // namespace

Axes vector_axes(const Nest& nest, const Schedule& schedule) {
  Axes axes = schedule.vector < 0 ? 0 : axis_bit(schedule.vector);
  for (const int reduction : nest.reductions())
    if (nest.flow[reduction].order == Order::Lanes) axes |= axis_bit(nest.flow[reduction].axis);
  return axes;
}

Axes bound_axes(const Nest& nest) {
  Axes axes = 0;
  for (const int term : nest.terms())
    if (nest.flow[term].axis >= 0) axes |= axis_bit(nest.flow[term].axis);
  return axes;
}

void merge_axes(Nest& nest) {
  std::vector<Linear*> indices;
  for (const int term : nest.terms()) indices.push_back(&nest.flow.edit(term).index);
  for (Output& output : nest.outputs) indices.push_back(&output.index);
  std::vector<int64_t>& extents = nest.flow.extents;
  const auto continues = [&](int outer, int inner) {
    return std::ranges::all_of(indices, [&](const Linear* index) {
      return index->factor_of(outer) == index->factor_of(inner) * extents[inner];
    });
  };
  Axes free =
      nest.parallel & ~bound_axes(nest) & ~(nest.chunk_axis < 0 ? 0 : axis_bit(nest.chunk_axis));
  for_each_axis(free, [&](int outer) {
    for_each_axis(free & ~axis_bit(outer), [&](int inner) {
      if (!(free & axis_bit(outer)) || !continues(outer, inner)) return;
      extents[inner] *= std::exchange(extents[outer], 1);
      for (Linear* index : indices) index->replace(outer, {});
      free &= ~axis_bit(outer);
      nest.parallel &= ~axis_bit(outer);
      nest.flow.forget(outer);
    });
  });
}

Schedule schedule(Nest& nest, Form form) {
  merge_axes(nest);
  if (form.basic) return along_rows(nest, form);
  Nest turned = nest;
  std::optional<Schedule> result = across_short_rows(turned, form);
  if (result)
    nest = std::move(turned);
  else
    result = along_rows(nest, form);
  stage_repeated_inputs(nest, *result);
  result->keeps_tiles = result->splits_columns && result->inner[0] == result->vector;
  return *result;
}

}  // namespace sinter::plan
