#include "plan/lower.hpp"

#include <algorithm>
#include <tuple>

#include "plan/reduction_order.hpp"
#include "plan/views.hpp"

namespace sinter::plan {
namespace {

using detail::Op;
using Is = Term::Is;

constexpr size_t kMaxTerms = 2048;
// Unrolling can still take back this much repetition, so only more is refused at once.
constexpr double kRepeatsBeforeUnrolling = 3;

// It recurses once for each node on a path, which the graph's budget bounds.
class Lowering {
 public:
  Lowering(Group& group, const Domain& domain)
      : group_(group), problem_(group.problem), flow_(result_.nest.flow) {
    flow_.extents = domain.extents;
    for (size_t axis = 0; axis < domain.extents.size(); ++axis)
      if (domain.extents[axis] > 1) result_.nest.parallel |= axis_bit(static_cast<int>(axis));
    result_.repeats.resize(problem_.nodes.size());
    for (const int node : group.members)
      for (const Point& point : domain.points)
        result_.nest.outputs.push_back({value_of(node, point, -1), problem_.argument_of(node),
                                        offset_of(point, *problem_.nodes[node].layout)});
  }

  Lowered take() { return std::move(result_); }

 private:
  // `guard` is the term that says where the value is wanted, or -1 for everywhere.
  int value_of(int node, const Point& point, int guard) {
    const auto [entry, fresh] = known_.try_emplace({node, guard, point}, -1);
    if (!fresh) return entry->second;
    if (!group_.has(node)) count_use(node, point);
    const Recipe& recipe = problem_.nodes[node].recipe;
    const int term = converted(compute(node, point, guard), recipe.dtype);
    if (flow_.node_of(term) < 0) flow_.set_node(term, node);
    return entry->second = term;
  }

  void count_use(int node, const Point& point) {
    Axes axes = 0;
    for (const Linear& index : point) axes |= flow_.axes_of(index);
    const double share =
        flow_.volume(axes) / static_cast<double>(problem_.nodes[node].layout->numel);
    const bool again = result_.repeats[node] > 0;
    const double repeats = result_.repeats[node] += std::min(share, 1.0);
    if (again && flow_.size() > kMaxTerms) throw MustStore{node, Reason::TooLarge};
    if (repeats > kRepeatsBeforeUnrolling && !problem_.nodes[node].oversized &&
        group_.is_worth_storing(node, repeats))
      throw MustStore{node, Reason::SeveralOffsets};
  }

  int compute(int node, const Point& point, int guard) {
    switch (problem_.nodes[node].recipe.kind) {
      case Kind::Map: return map(node, point, guard);
      case Kind::Positions: return position(offset_of(point, *problem_.nodes[node].layout));
      case Kind::Reduce: return reduce(node, point, guard);
      case Kind::Scan: return scan(node, point);
      case Kind::Concatenate: return concatenate(node, point, guard);
      case Kind::Lookup: break;
    }
    return lookup(node, point, guard);
  }

  const Read& read_of(int node, int step) const {
    return problem_.reads[problem_.steps_of(node)[step].source];
  }

  int position(const Linear& index) {
    return flow_.add({.is = Is::Position, .dtype = DType::Int64, .index = index});
  }

  int converted(int term, DType dtype) {
    if (flow_[term].dtype == dtype) return term;
    return flow_.add({.is = Is::Convert, .dtype = dtype, .operands = {term, -1, -1, -1}});
  }

  int read(const Read& view, const Point& point, int guard) {
    const Node* base = view.node < 0 ? nullptr : &problem_.nodes[view.node];
    if (!base || (group_.facts[view.node].stored && !group_.has(view.node)))
      return flow_.add({.is = Is::Load,
                        .dtype = view.dtype,
                        .operands = {guard, -1, -1, -1},
                        .index = offset_of(point, *view.layout, view.offset),
                        .argument = base ? problem_.argument_of(view.node) : view.argument});
    if (base->recipe.kind == Kind::Positions)
      return position(offset_of(point, *view.layout, view.offset));

    const int parts = view.dtype == base->recipe.dtype ? 1 : 2;
    for (size_t d = 0; d < view.layout->rank(); ++d)
      if (view.layout->sizes[d] > 1 && view.layout->strides[d] % parts != 0)
        throw MustStore{view.node, Reason::NotAffine};
    const int value =
        value_of(view.node, point_in_base(flow_, point, view, *base->layout, parts), guard);
    if (parts == 1) return value;
    return flow_.add({.is = Is::Part,
                      .dtype = view.dtype,
                      .operands = {value, -1, -1, -1},
                      .bound = view.offset % 2});
  }

  int map(int node, const Point& point, int guard) {
    std::vector<int> stack;
    int index = 0;
    for (const auto& [code, source] : problem_.steps_of(node)) {
      if (code.op == Op::leaf) {
        const Read& view = problem_.reads[source];
        stack.push_back(read(view, broadcast_point(point, *view.layout), guard));
      } else if (code.op == Op::number) {
        stack.push_back(flow_.add(
            {.is = Is::Number, .dtype = code.dtype, .argument = static_cast<int>(source)}));
      } else {
        apply(code, stack, {node, index}, guard);
      }
      ++index;
    }
    return stack.back();
  }

  void apply(const detail::StepCode& code, std::vector<int>& stack, Site site, int guard) {
    Term term{.is = Is::Apply, .dtype = code.dtype, .code = std::bit_cast<uint64_t>(code)};
    for (int i = code.arity; i-- > 0; stack.pop_back())
      term.operands[i] = converted(stack.back(), code.takes[i]);
    if (code.can_fault) {
      term.site = group_.bit_of(site);
      term.operands[code.arity] = guard;
    }
    stack.push_back(code.op == Op::convert ? term.operands[0] : flow_.add(term));
  }

  // Parallel axes come first and innermost ones last, so a row's reduction finds the row's axis.
  int free_axis(int64_t extent, Axes taken) const {
    int found = -1;
    for (int axis = 0; axis < std::ssize(flow_.extents); ++axis)
      if (flow_.extents[axis] == extent && !(taken & axis_bit(axis)) &&
          (found < 0 || result_.nest.parallel & axis_bit(axis)))
        found = axis;
    return found;
  }

  // The reductions over `extent` terms whose totals `node` combines, directly or through others.
  int count_inner_levels(int node, int64_t extent) const {
    int count = 0;
    while ((node = read_of(node, 0).node) >= 0 && problem_.nodes[node].recipe.kind == Kind::Reduce)
      count += read_of(node, 0).layout->sizes[problem_.nodes[node].recipe.dim] == extent;
    return count;
  }

  // Over a square image, the outer reduction leaves the innermost axis to the inner one.
  int axis_for_reduction(int node, int64_t extent, Axes taken) {
    int found = free_axis(extent, taken);
    for (int inner = group_.form.basic ? 0 : count_inner_levels(node, extent);
         inner > 0 && found >= 0; --inner) {
      taken |= axis_bit(found);
      const int next = free_axis(extent, taken);
      if (next < 0 || !(result_.nest.parallel & axis_bit(next))) break;
      found = next;
    }
    if (found >= 0) return found;
    if (flow_.extents.size() > kMaxAxes / 2 && !group_.has(node))
      throw MustStore{node, Reason::TooLarge};
    return flow_.add_axis(extent);
  }

  int reduce(int node, Point point, int guard) {
    const Recipe& recipe = problem_.nodes[node].recipe;
    const Read& view = read_of(node, 0);
    const int64_t extent = view.layout->sizes[recipe.dim];
    // Terms that make one run are combined in the same order if they are unrolled.
    const bool are_planes = group_.form.unrolls_planes && recipe.order == Order::Serial &&
                            extent <= std::min<int64_t>(recipe.run, kMaxUnrolledChannels);
    if (recipe.order == Order::Unrolled || are_planes) {
      int total = -1;
      for (int64_t i = 0; i < extent; ++i) {
        point[recipe.dim] = Linear::fixed(i);
        total = flow_.add({.is = Is::Pair,
                           .dtype = view.dtype,
                           .operands = {total, read(view, point, guard), -1, -1},
                           .combine = recipe.combine});
      }
      return total;
    }
    Axes taken = guard < 0 ? 0 : flow_.axes_of(guard);
    for (const Linear& index : point) taken |= flow_.axes_of(index);
    const int axis = axis_for_reduction(node, extent, taken);
    point[recipe.dim] = Linear::of(axis);
    const int term = flow_.add({.is = Is::Reduce,
                                .dtype = total_dtype(view.dtype, recipe.combine),
                                .operands = {read(view, point, guard), -1, -1, -1},
                                .combine = recipe.combine,
                                .order = recipe.order,
                                .axis = axis,
                                .run = recipe.run,
                                .chunk = recipe.chunk});
    flow_.set_node(term, node);
    return term;
  }

  // A scan has a kernel to itself, and its axis is left whole.
  int scan(int node, const Point& point) {
    const Recipe& recipe = problem_.nodes[node].recipe;
    return flow_.add({.is = Is::Scan,
                      .dtype = read_of(node, 0).dtype,
                      .operands = {read(read_of(node, 0), point, -1), -1, -1, -1},
                      .combine = recipe.combine,
                      .axis = point[recipe.dim].parts[0].variable});
  }

  int concatenate(int node, const Point& point, int guard) {
    const size_t dim = problem_.nodes[node].recipe.dim;
    const auto [lowest, highest] = flow_.range_of(point[dim]);
    std::vector<int64_t> starts;
    int result = -1, varying_parts = 0;
    int64_t end = 0;
    problem_.for_each_read(node, [&](const Read& part) {
      const int64_t start = std::exchange(end, end + part.layout->sizes[dim]);
      // Under a guard the point may miss every part, and then any of them will do.
      const bool last_chance = result < 0 && end == problem_.nodes[node].layout->sizes[dim];
      if ((end <= lowest || start > highest) && !last_chance) return;
      Point inside = point;
      inside[dim].constant -= start;
      const int within = start <= lowest && highest < end
                             ? guard
                             : flow_.add({.is = Is::Within,
                                          .dtype = DType::Bool,
                                          .operands = {guard, -1, -1, -1},
                                          .index = inside[dim],
                                          .bound = end - start});
      const int value = read(part, broadcast_point(inside, *part.layout), within);
      varying_parts += flow_.axes_of(value) != 0;
      if (result >= 0) starts.push_back(start);
      result = result < 0 ? value
                          : flow_.add({.is = Is::Select,
                                       .dtype = part.dtype,
                                       .operands = {within, value, result, -1}});
    });
    if (varying_parts > 1) note_seams(point[dim], starts);
    return result;
  }

  void note_seams(const Linear& index, std::vector<int64_t> starts) {
    if (index.parts.size() != 1) return;
    const auto [axis, factor] = index.parts[0];
    if (axis >= kMaxAxes || std::abs(factor) != 1) return;
    for (int64_t& start : starts)
      start = factor > 0 ? start - index.constant : index.constant - start + 1;
    std::ranges::sort(starts);
    result_.seams.push_back({axis, std::move(starts)});
  }

  int lookup(int node, const Point& point, int guard) {
    const Read& source = read_of(node, 0);
    Point found(source.layout->rank());
    for (int d = 0; d < std::ssize(found); ++d) {
      const Read& view = read_of(node, d + 1);
      const int64_t size = source.layout->sizes[d];
      const int index =
          converted(read(view, broadcast_point(point, *view.layout), guard), DType::Int64);
      if (flow_[index].is == Is::Position && view.offset + view.layout->highest < size &&
          problem_.nodes[view.node].recipe.kind == Kind::Positions) {
        found[d] = flow_[index].index;
        continue;
      }
      const int checked = flow_.add({.is = Is::Checked,
                                     .dtype = DType::Int64,
                                     .operands = {index, guard, -1, -1},
                                     .bound = size,
                                     .site = group_.bit_of({node, d + 1}),
                                     .wraps = problem_.nodes[node].recipe.wraps});
      found[d] = Linear::of(Dataflow::variable_of(checked));
    }
    // The value may not depend on an index, which must be checked all the same.
    int value = read(source, found, guard);
    for (const Linear& index : found)
      if (!index.parts.empty() && index.parts[0].variable >= kMaxAxes)
        value =
            flow_.add({.is = Is::Convert,
                       .dtype = source.dtype,
                       .operands = {value, Dataflow::term_of(index.parts[0].variable), -1, -1}});
    return value;
  }

  Group& group_;
  const Problem& problem_;
  Lowered result_;
  Dataflow& flow_;
  std::map<std::tuple<int, int, Point>, int> known_;
};

}  // namespace

Lowered lower(Group& group, const Domain& domain) { return Lowering(group, domain).take(); }

}  // namespace sinter::plan
