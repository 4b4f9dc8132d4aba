#include "plan/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "plan/group.hpp"
#include "plan/reduction_order.hpp"

namespace sinter::plan {
namespace {

using Is = Term::Is;

constexpr size_t kMaxStaged = 4;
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

// An all-pairs minimum is cheaper across its results than along its terms: no lanes to fold.
void vectorize_across_results(Nest& nest) {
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

class Scheduler {
 public:
  explicit Scheduler(Nest& nest)
      : nest_(nest),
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
    const int transposed = choose_staging(result);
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
      cost += scattered ? (access.writes ? 32 : 8) : stride > 1 ? 3 : 1;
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
    Axes candidates = nest_.parallel;
    for (const int reduction : reductions_)
      if (flow_[reduction].order == Order::Lanes) candidates &= ~flow_.axes_of(reduction);
    int best = -1;
    for_each_axis(candidates, [&](int axis) {
      if (axis != scan_axis_ && axis != nest_.chunk_axis &&
          (best < 0 || vector_cost(axis) <= vector_cost(best)))
        best = axis;
    });
    if (best >= 0 && is_better_scanned_by_rows(best)) return -1;
    // Inputs can be transposed on the way in, but outputs not on the way out.
    for_each_axis(reductions_.empty() && scan_axis_ < 0 ? candidates : 0, [&](int axis) {
      if (nest_.outputs[0].index.factor_of(axis) == 1 && flow_.extents[axis] >= kVectorWorthy)
        best = axis;
    });
    return best;
  }

  // Returns the axis along which the staged inputs are contiguous, which must become the rows.
  int choose_staging(Schedule& result) const {
    if (!reductions_.empty() || scan_axis_ >= 0 || result.vector < 0) return -1;
    int rows = -1;
    for (const int id : terms_) {
      const Term& term = flow_[id];
      if (term.is != Is::Load || term.operands[0] >= 0 || is_complex(term.dtype) ||
          term.index.factor_of(result.vector) <= kernel::kMaxFixedStride ||
          term.index.parts.back().variable >= kMaxAxes)
        continue;
      for (const auto [axis, factor] : term.index.parts) {
        if (factor != 1 || flow_.extents[axis] <= kernel::kMaxFixedStride ||
            (rows >= 0 && axis != rows) || result.staged.size() == kMaxStaged)
          continue;
        rows = axis;
        result.staged.push_back(id);
      }
    }
    return rows;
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

}  // namespace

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

Schedule schedule(Nest& nest) {
  merge_axes(nest);
  vectorize_across_results(nest);
  if (!nest.parallel && !bound_axes(nest)) add_vector_axis(nest);
  return Scheduler(nest).run();
}

}  // namespace sinter::plan
