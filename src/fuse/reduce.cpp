#include "fuse/reduce.hpp"

#include "fuse/loader.hpp"
#include "loops/chains.hpp"
#include "support/tuning.hpp"

namespace sinter::fuse {
namespace {

using loops::axis_bit;
using loops::Linear;
using loops::Traversal;
using problem::Order;
using problem::Phase;
using Is = loops::Term::Is;

Traversal traversal_of(const Phase& phase) {
  return phase.order == Order::Lanes ? Traversal::Lanes : Traversal::Serial;
}

List<int> axes_of(const Phase& phase, const Point& point) {
  List<int> axes;
  for (const int64_t d : phase.dims) axes.push_back(point[d].parts[0].variable);
  return axes;
}

class Reducer {
 public:
  Reducer(const Shaped& problem, int node, const Estimate& estimate, const Copy& copy, Draft& draft)
      : combine_(problem.nodes[node].recipe.combine),
        dims_(problem.nodes[node].recipe.dims),
        steps_dim_(problem.notes[node].steps_dim),
        view_(problem.read_of(node, 0)),
        estimate_(estimate),
        copy_(copy),
        draft_(draft),
        flow_(draft.flow()),
        loader_(problem, draft) {}

  int run() {
    if (estimate_.phases.empty()) return of_one_term();
    if (!draft_.is_ordered) return in_loops();
    Point point = copy_.point;
    return unrolled(estimate_.phases, point);
  }

 private:
  // A sum starts from +0, which a term of -0 does not change.
  int of_one_term() {
    const int term = loader_.read(view_, copy_.point, copy_.context);
    return loops::chain_of(flow_, {&term, 1}, combine_, Traversal::Serial, view_.dtype);
  }

  DType dtype_after(const Phase& phase) const {
    return phase.order == Order::Few ? view_.dtype : problem::total_dtype(view_.dtype, combine_);
  }

  int add_reduce(const Phase& phase, int operand, Traversal traversal, Axes scope, List<int> over) {
    return flow_.add({.is = Is::Reduce,
                      .dtype = dtype_after(phase),
                      .operands = {loader_.converted(operand, view_.dtype), -1, -1, -1},
                      .combine = combine_,
                      .traversal = traversal,
                      .scope = scope,
                      .over = std::move(over),
                      .run = phase.run,
                      .chunk = phase.chunk});
  }

  // The point in the operand, with an axis for each dimension that is reduced.
  Point name_reduced_dims() {
    const Shape& operand = *view_.layout;
    uint64_t unrolled = 0;
    for (size_t i = 0; i < estimate_.unrolled_phases; ++i)
      unrolled |= axis_bit(static_cast<int>(estimate_.phases[i].dims[0]));
    Point point = copy_.point;
    Axes taken = copy_.axes;
    for (auto d = static_cast<int>(operand.rank()); d-- > 0;) {
      if (!loops::has(dims_, d) || operand.sizes[d] == 1) continue;
      const int axis =
          draft_.nesting.axis_for(flow_, operand.sizes[d], taken, loops::has(unrolled, d));
      point[d] = Linear::of(axis);
      taken |= axis_bit(axis);
    }
    return point;
  }

  bool can_keep(const Phase& phase, double length) const {
    if (estimate_.phases.size() > estimate_.unrolled_phases + 1) return false;
    if (phase.order != Order::Lanes) return length <= tuning::kLongestKeptRowOfEachLane;
    return length <= (copy_.axes ? tuning::kLongestKeptRow : tuning::kLongestLoneKeptRow);
  }

  List<Nesting::ReductionLoop> loops_at(const Point& point) const {
    const bool is_across =
        estimate_.loops.vectors == Looping::Vectors::Across && estimate_.loops.dim >= 0;
    const Axes across = is_across ? flow_.axes_of(point[estimate_.loops.dim]) : 0;
    List<Nesting::ReductionLoop> loops;
    for (size_t i = estimate_.phases.size(); i-- > estimate_.unrolled_phases;) {
      const Phase& phase = estimate_.phases[i];
      const List<int> axes = axes_of(phase, point);
      for (const int axis : axes) loops.push_back({axis, across, false, false});
      loops.back() = {axes.back(), phase.order == Order::Lanes ? axis_bit(axes.back()) : across,
                      true, can_keep(phase, flow_.volume(loops::axes_in(axes)))};
    }
    return loops;
  }

  int in_loops() {
    const Point point = name_reduced_dims();
    Context context = copy_.context;
    if (estimate_.has_own_loops())
      context.scopes = draft_.nesting.enter(copy_.axes, context.scopes, loops_at(point));
    int value = loader_.read(view_, point, std::move(context));
    Axes scope = copy_.axes;
    for (const Linear& index : point) scope |= flow_.axes_of(index);
    for (const Phase& phase : estimate_.phases) {
      List<int> over = axes_of(phase, point);
      scope &= ~loops::axes_in(over);
      value = add_reduce(phase, value, traversal_of(phase), scope, std::move(over));
    }
    return value;
  }

  // The result of `phases`, with the dimensions of later ones at `point`.
  int unrolled(std::span<const Phase> phases, Point& point) {
    if (phases.empty()) return loader_.read(view_, point, copy_.context);
    const Phase& phase = phases.back();
    const auto earlier = phases.first(phases.size() - 1);
    if (phase.dims[0] == steps_dim_) {
      const loops::Nest& nest = draft_.group.nest;
      point[steps_dim_] = draft_.step;
      const bool is_ordered = problem::order_matters(view_.dtype, combine_);
      return add_reduce(phase, unrolled(earlier, point),
                        is_ordered ? traversal_of(phase) : Traversal::Serial, nest.parallel,
                        {nest.steps});
    }
    List<int> terms;
    loops::for_each_index(view_.layout->sizes, phase.dims, point, [&] {
      terms.push_back(loader_.converted(unrolled(earlier, point), view_.dtype));
    });
    return total_of(phase, std::move(terms));
  }

  // Terms make runs, runs make chunks, and chunks the whole.
  int total_of(const Phase& phase, List<int> terms) {
    Traversal traversal = traversal_of(phase);
    const auto join = [&](size_t length) {
      List<int> totals;
      for (std::span<const int> rest = terms; !rest.empty();) {
        const auto group = rest.first(std::min(length, rest.size()));
        totals.push_back(loops::chain_of(flow_, group, combine_, traversal, dtype_after(phase)));
        rest = rest.subspan(group.size());
      }
      terms = std::move(totals);
      traversal = Traversal::Serial;
    };
    const Size steps = view_.layout->sizes[phase.dims[0]];
    if (phase.run > 0 && phase.run < steps) {
      join(terms.size() / steps.exactly() * phase.run.exactly());
      if (phase.chunk < steps) join((phase.chunk / phase.run).exactly());
    }
    join(terms.size());
    return terms[0];
  }

  const kernel::Combine combine_;
  const uint64_t dims_;
  const int steps_dim_;
  const Shaped::Read& view_;
  const Estimate& estimate_;
  const Copy& copy_;
  Draft& draft_;
  loops::Dataflow& flow_;
  Loader loader_;
};

}  // namespace

int inline_reduction(const Shaped& problem, int node, const Estimate& estimate, const Copy& copy,
                     Draft& draft) {
  return Reducer(problem, node, estimate, copy, draft).run();
}

}  // namespace sinter::fuse
