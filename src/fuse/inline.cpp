#include "fuse/inline.hpp"

#include "fuse/products.hpp"
#include "support/tuning.hpp"

namespace sinter::fuse {
namespace {

using detail::Op;
using loops::axis_bit;
using loops::Linear;
using loops::Term;
using problem::Kind;
using problem::Order;
using Is = Term::Is;

// Whether `view` shows each element of `base`, though perhaps more than once.
bool covers(const Shaped::Read& view, const Shaped::Node& base) {
  if (view.dtype != base.recipe.dtype) return false;
  const Shape& shape = *view.layout;
  Size covered = 1;
  for (const int64_t d : shape.innermost_first)
    if (abs(shape.strides[d]) == covered) covered *= shape.sizes[d];
  return covered == base.layout->numel;
}

class Inliner {
 public:
  Inliner(const Shaped& problem, int node, const Estimate& estimate, const Copy& copy, Draft& draft)
      : problem_(problem),
        node_(node),
        recipe_(problem.nodes[node].recipe),
        estimate_(estimate),
        copy_(copy),
        draft_(draft),
        flow_(draft.flow()) {}

  int run() {
    int value = converted(compute(), recipe_.dtype);
    if (estimate_.loops && !estimate_.has_own_loops() && draft_.nesting.is_level(copy_.axes))
      value = flow_.add({.is = Is::Anchor,
                         .dtype = recipe_.dtype,
                         .operands = {value, -1, -1, -1},
                         .scope = copy_.axes});
    for (const auto [load, part] : copy_.loads)
      flow_.edit(load) = {.is = part < 0 ? Is::Convert : Is::Part,
                          .dtype = flow_[load].dtype,
                          .operands = {value, -1, -1, -1},
                          .bound = std::max(part, 0)};
    return value;
  }

 private:
  int compute() {
    switch (recipe_.kind) {
      case Kind::Map: return map();
      case Kind::Positions: return position(copy_.offset);
      case Kind::Reduce: return reduce();
      case Kind::Scan: return scan();
      case Kind::Concatenate: return concatenate();
      case Kind::Contract: return contract();
      case Kind::Lookup: break;
    }
    return lookup();
  }

  int position(const Linear& index, int argument = 0) {
    return flow_.add(
        {.is = Is::Position, .dtype = DType::Int64, .argument = argument, .index = index});
  }

  int converted(int term, DType dtype) {
    if (flow_[term].dtype == dtype) return term;
    return flow_.add({.is = Is::Convert, .dtype = dtype, .operands = {term, -1, -1, -1}});
  }

  bool reads_positions(const Shaped::Read& view) const {
    return view.node >= 0 && problem_.nodes[view.node].recipe.kind == Kind::Positions;
  }

  int read(const Shaped::Read& view, Point point, Context context) {
    Linear index = loops::offset_of(point, *view.layout, view.offset);
    if (reads_positions(view)) return position(index, view.argument);
    if (context.guard >= 0 && is_always_inside(flow_, point, *view.layout)) context.guard = -1;
    const int load = flow_.add({.is = Is::Load,
                                .dtype = view.dtype,
                                .operands = {context.guard, -1, -1, -1},
                                .argument = problem_.argument_of(view),
                                .index = index});
    if (view.node < 0) return load;
    context.whole = context.whole && covers(view, problem_.nodes[view.node]);
    if (context.overruns)
      draft_.add_use({view.node,
                      load,
                      &draft_.flat_view(view.offset + view.layout->highest + 1),
                      0,
                      {std::move(index)},
                      std::move(context)});
    else
      draft_.add_use(
          {view.node, load, view.layout, view.offset, std::move(point), std::move(context)});
    return load;
  }

  int read_broadcast(const Shaped::Read& view) {
    return read(view, loops::broadcast_point(copy_.point, *view.layout), copy_.context);
  }

  int site_of(int step) {
    std::vector<Site>& sites = draft_.group.sites;
    const auto index = std::ranges::find(sites, Site{node_, step}) - sites.begin();
    if (index == std::ssize(sites)) sites.push_back({node_, step});
    return static_cast<int>(index);
  }

  int map() {
    List<int> stack;
    int step = 0;
    for (const auto& [code, source] : problem_.steps_of(node_)) {
      if (code.op == Op::leaf)
        stack.push_back(read_broadcast(problem_.reads[source]));
      else if (code.op == Op::number)
        stack.push_back(flow_.add(
            {.is = Is::Number, .dtype = code.dtype, .argument = static_cast<int>(source)}));
      else
        apply(code, step, stack);
      ++step;
    }
    return stack.back();
  }

  void apply(const detail::StepCode& code, int step, List<int>& stack) {
    Term term{.is = Is::Apply, .dtype = code.dtype, .code = std::bit_cast<uint64_t>(code)};
    for (int i = code.arity; i-- > 0; stack.pop_back())
      term.operands[i] = converted(stack.back(), code.takes[i]);
    if (code.can_fault) {
      term.site = site_of(step);
      term.operands[code.arity] = copy_.context.guard;
    }
    stack.push_back(code.op == Op::convert ? term.operands[0] : flow_.add(std::move(term)));
  }

  // A sum starts from +0, which a term of -0 does not change.
  int of_one_term(int term) {
    return flow_.add({.is = Is::Pair,
                      .dtype = flow_[term].dtype,
                      .operands = {-1, term, -1, -1},
                      .combine = recipe_.combine});
  }

  // The point in the operand, with an axis for each dimension that is reduced.
  Point name_reduced_dims(const Shape& operand) {
    uint64_t unrolled = 0;
    for (size_t i = 0; i < estimate_.unrolled_phases; ++i)
      unrolled |= axis_bit(static_cast<int>(estimate_.phases[i].dims[0]));
    Point point = copy_.point;
    Axes taken = copy_.axes;
    for (auto d = static_cast<int>(operand.rank()); d-- > 0;) {
      if (!loops::has(recipe_.dims, d) || operand.sizes[d] == 1) continue;
      const int axis =
          draft_.nesting.axis_for(flow_, operand.sizes[d], taken, loops::has(unrolled, d));
      point[d] = Linear::of(axis);
      taken |= axis_bit(axis);
    }
    return point;
  }

  static List<int> axes_of(const problem::Phase& phase, const Point& point) {
    List<int> axes;
    for (const int64_t d : phase.dims) axes.push_back(point[d].parts[0].variable);
    return axes;
  }

  bool can_keep(const problem::Phase& phase, double length) const {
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
      const problem::Phase& phase = estimate_.phases[i];
      const List<int> axes = axes_of(phase, point);
      for (const int axis : axes) loops.push_back({axis, across, false, false});
      loops.back() = {axes.back(), phase.order == Order::Lanes ? axis_bit(axes.back()) : across,
                      true, can_keep(phase, flow_.volume(loops::axes_in(axes)))};
    }
    return loops;
  }

  int reduce() {
    const Shaped::Read& view = problem_.read_of(node_, 0);
    const Point point = name_reduced_dims(*view.layout);
    Context context = copy_.context;
    if (estimate_.has_own_loops())
      context.scopes = draft_.nesting.enter(copy_.axes, context.scopes, loops_at(point));
    int value = read(view, point, std::move(context));
    if (estimate_.phases.empty()) return of_one_term(value);

    Axes scope = copy_.axes;
    for (const Linear& index : point) scope |= flow_.axes_of(index);
    for (const problem::Phase& phase : estimate_.phases) {
      List<int> over = axes_of(phase, point);
      scope &= ~loops::axes_in(over);
      value = flow_.add({.is = Is::Reduce,
                         .dtype = phase.order == Order::Few
                                      ? view.dtype
                                      : problem::total_dtype(view.dtype, recipe_.combine),
                         .operands = {converted(value, view.dtype), -1, -1, -1},
                         .combine = recipe_.combine,
                         .traversal = phase.order == Order::Lanes ? loops::Traversal::Lanes
                                                                  : loops::Traversal::Serial,
                         .scope = scope,
                         .over = std::move(over),
                         .run = phase.run,
                         .chunk = phase.chunk});
    }
    return value;
  }

  // All of its terms make one chain.
  int contract() {
    const Shape& left = *problem_.read_of(node_, 0).layout;
    int sum = -1;
    for (int64_t term = 0, terms = terms_of(problem_, node_).exactly(); term < terms; ++term) {
      Point point = copy_.point;
      for (int64_t d = std::ssize(point), rest = term; d-- > 0;) {
        if (!loops::has(recipe_.dims, static_cast<int>(d))) continue;
        point[d] = Linear::fixed(rest % left.sizes[d].exactly());
        rest /= left.sizes[d].exactly();
      }
      const auto factor = [&](int step) {
        const Shaped::Read& view = problem_.read_of(node_, step);
        return read(view, loops::broadcast_point(point, *view.layout), copy_.context);
      };
      sum = flow_.add(
          {.is = Is::Fma, .dtype = recipe_.dtype, .operands = {sum, factor(0), factor(1), -1}});
    }
    return sum;
  }

  int scan() {
    const Shaped::Read& view = problem_.read_of(node_, 0);
    const int terms = read(view, copy_.point, copy_.context);
    if (view.layout->rank() == 0 || view.layout->sizes[recipe_.dim] == 1) return of_one_term(terms);
    const int axis = copy_.point[recipe_.dim].parts[0].variable;
    draft_.nesting.scan_along(axis);
    draft_.scans = true;
    return flow_.add({.is = Is::Scan,
                      .dtype = view.dtype,
                      .operands = {terms, -1, -1, -1},
                      .combine = recipe_.combine,
                      .over = {axis}});
  }

  // Whether pieces_of will give each part a loop of its own.
  bool will_be_cut(const Linear& index) const {
    if (index.parts.size() != 1 || index.parts[0].variable >= loops::kMaxAxes) return false;
    const int axis = index.parts[0].variable;
    return draft_.nesting.can_split(axis) || loops::has(draft_.nesting.unrolled(), axis);
  }

  int concatenate() {
    const size_t dim = recipe_.dim;
    const auto [lowest, highest] = flow_.range_of(copy_.point[dim]);
    const Size length = problem_.nodes[node_].layout->sizes[dim];
    const double reach = std::min((highest - lowest + 1).roughly(), length.roughly());
    int result = -1;
    Size end = 0;
    problem_.for_each_read(
        node_, [&, lowest = lowest, highest = highest](const Shaped::Read& part) {
          const Size start = std::exchange(end, end + part.layout->sizes[dim]);
          // Under a guard the point may miss every part, and then any of them will do.
          const bool last_chance = result < 0 && end == length;
          if ((end <= lowest || start > highest) && !last_chance) return;
          Point inside = copy_.point;
          inside[dim].constant -= start;
          Context context = copy_.context;
          if (lowest < start || end <= highest)
            context.guard = flow_.add({.is = Is::Within,
                                       .dtype = DType::Bool,
                                       .operands = {context.guard, -1, -1, -1},
                                       .index = inside[dim],
                                       .bound = end - start});
          if (will_be_cut(inside[dim]))
            context.share *= std::min(1.0, (end - start).roughly() / reach);
          const int value = read(part, loops::broadcast_point(inside, *part.layout), context);
          result = result < 0 ? value
                              : flow_.add({.is = Is::Select,
                                           .dtype = part.dtype,
                                           .operands = {context.guard, value, result, -1}});
        });
    return result;
  }

  int lookup() {
    const Shaped::Read& source = problem_.read_of(node_, 0);
    Point found(source.layout->rank());
    List<int> checks;
    for (int d = 0; d < std::ssize(found); ++d) {
      const Shaped::Read& view = problem_.read_of(node_, d + 1);
      const Size size = source.layout->sizes[d];
      const int index = converted(read_broadcast(view), DType::Int64);
      if (reads_positions(view) && view.offset + view.layout->highest < size) {
        found[d] = flow_[index].index;
        continue;
      }
      checks.push_back(flow_.add({.is = Is::Checked,
                                  .dtype = DType::Int64,
                                  .operands = {index, copy_.context.guard, -1, -1},
                                  .bound = size,
                                  .site = site_of(d + 1),
                                  .wraps = recipe_.wraps}));
      found[d] = Linear::of(loops::Dataflow::variable_of(checks.back()));
    }
    Context context = copy_.context;
    context.whole = false;
    // The value may not depend on an index, which must be checked all the same.
    int value = read(source, std::move(found), std::move(context));
    for (const int check : checks)
      value =
          flow_.add({.is = Is::Convert, .dtype = source.dtype, .operands = {value, check, -1, -1}});
    return value;
  }

  const Shaped& problem_;
  const int node_;
  const problem::Recipe& recipe_;
  const Estimate& estimate_;
  const Copy& copy_;
  Draft& draft_;
  loops::Dataflow& flow_;
};

}  // namespace

int inline_copy(const Shaped& problem, int node, const Estimate& estimate, const Copy& copy,
                Draft& draft) {
  return Inliner(problem, node, estimate, copy, draft).run();
}

}  // namespace sinter::fuse
