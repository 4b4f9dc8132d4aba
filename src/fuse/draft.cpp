#include "fuse/draft.hpp"

namespace sinter::fuse {
namespace {

using loops::Linear;

// Axes are numbered as the dimensions that are longer than 1.
List<int> add_axes(loops::Nest& nest, const Shape& layout) {
  List<int> axes(layout.rank()), order;
  for (size_t d = 0; d < layout.rank(); ++d)
    if (layout.sizes[d] > 1) axes[d] = nest.flow.add_axis(layout.sizes[d]);
  for (const int64_t d : layout.outermost_first()) order.push_back(axes[d]);
  nest.parallel = loops::axes_in(order);
  return order;
}

// The layout of a Map in which each dimension has taken in the next outer one, where all that the
// Map reads goes on from the one into the other. None if there is no such pair.
std::optional<Shape> coalesced(const Shaped& problem, int node) {
  const Shape& layout = *problem.nodes[node].layout;
  if (problem.nodes[node].recipe.kind != problem::Kind::Map) return {};
  const auto stride_of = [&](const Shape& view, size_t d) {
    const size_t back = layout.rank() - d;
    return back > view.rank() || view.sizes[view.rank() - back] == 1
               ? Size()
               : view.strides[view.rank() - back];
  };
  List<Size> sizes = layout.sizes;
  const IntList dims = layout.outermost_first();
  for (size_t i = 1; i < dims.size(); ++i) {
    const int64_t outer = dims[i - 1], inner = dims[i];
    bool continues = true;
    problem.for_each_read(node, [&](const Shaped::Read& read) {
      continues &=
          stride_of(*read.layout, outer) == stride_of(*read.layout, inner) * layout.sizes[inner];
    });
    if (continues) sizes[inner] *= std::exchange(sizes[outer], 1);
  }
  if (sizes == layout.sizes) return std::nullopt;
  return Shape(std::move(sizes), layout.strides);
}

void merge(Context& into, const Context& other) {
  for (const int scope : other.scopes)
    if (!std::ranges::count(into.scopes, scope)) into.scopes.push_back(scope);
  into.share = std::max(into.share, other.share);
  into.whole |= other.whole;
}

}  // namespace

Draft::Draft(const Shape& layout)
    : nesting(group.nest.flow, add_axes(group.nest, layout)),
      layout_(layout),
      point_(layout.rank()) {
  int axis = 0;
  for (size_t d = 0; d < layout.rank(); ++d)
    if (layout.sizes[d] > 1) point_[d] = Linear::of(axis++);
}

void Draft::keep_in_order() {
  is_ordered = true;
  nesting.bind_all();
}

void Draft::step_along(int axis) {
  keep_in_order();
  nesting.step_along(axis);
  group.nest.steps = axis;
  group.nest.parallel &= ~loops::axis_bit(axis);
}

Axes Draft::axes_of(const Point& point) const {
  Axes axes = 0;
  for (const Linear& index : point) axes |= flow().axes_of(index);
  return axes;
}

std::optional<Copy> Draft::copy_for_output(const Shape& layout) const {
  Copy copy{Point(layout.rank())};
  size_t next = 0;
  for (size_t d = 0; d < layout.rank(); ++d) {
    if (layout.sizes[d] == 1) continue;
    if (layout.rank() == layout_.rank()) next = std::max(next, d);
    while (next < layout_.rank() && layout_.sizes[next] != layout.sizes[d]) ++next;
    if (next == layout_.rank()) return std::nullopt;
    copy.point[d] = point_[next++];
  }
  copy.offset = loops::offset_of(copy.point, layout);
  copy.axes = axes_of(copy.point);
  return copy;
}

void Draft::add_use(Use use) {
  uses_.insert(std::ranges::upper_bound(uses_, use.node, {}, &Use::node), std::move(use));
}

// Returns false, and how that could be mended, if the use has no linear index in `base`.
bool Draft::add_copy(const Use& use, const Shape& base, int parts, bool overruns,
                     List<Copy>& copies, List<loops::AxisSplit>& remedies) const {
  loops::Location location = locate(flow(), use.point, {use.view, use.offset, parts}, base);
  remedies = std::move(location.remedies);
  if (!location.point) return false;
  const int guard = use.context.guard;
  Linear offset = loops::offset_of(*location.point, base);
  auto copy = std::ranges::find_if(copies, [&](const Copy& other) {
    return other.context.guard == guard && other.offset == offset;
  });
  if (copy == copies.end()) {
    const Axes axes = axes_of(*location.point) | (guard < 0 ? 0 : flow().axes_of(guard));
    copy = copies.insert(copy, {std::move(*location.point), std::move(offset), use.context, axes});
    copy->context.overruns = overruns;
  }
  merge(copy->context, use.context);
  copy->loads.push_back({use.load, parts == 1 ? -1 : static_cast<int>((use.offset % 2).exactly())});
  return true;
}

List<Copy> Draft::take_copies(const Shaped& problem, int node) {
  const Shaped::Node& base = problem.nodes[node];
  const auto [first, end] = uses_of(node);
  List<Copy> copies;
  for (auto use = first; use != end;) {
    const int parts = flow()[use->load].dtype == base.recipe.dtype ? 1 : 2;
    List<loops::AxisSplit> remedies;
    bool found = add_copy(*use, *base.layout, parts, false, copies, remedies);
    if (const std::optional<Shape> fewer_dims = found ? std::nullopt : coalesced(problem, node))
      found = add_copy(*use, *fewer_dims, parts, true, copies, remedies);
    if (found) {
      ++use;
      continue;
    }
    copies.clear();
    use = split(remedies) ? first : end;
  }
  uses_.erase(first, end);
  return copies;
}

// If the node is stored after all, merge_axes takes the split back.
bool Draft::split(const List<loops::AxisSplit>& choices) {
  const auto choice = std::ranges::find_if(
      choices, [&](const loops::AxisSplit& split) { return nesting.can_split(split.axis); });
  if (choice == choices.end() || flow().extents.size() >= loops::kMaxAxes / 2) return false;
  const auto [axis, inner] = *choice;
  const int steps = flow().split_axis(axis, inner);
  nesting.note_split(axis, steps);
  group.nest.parallel |= loops::axis_bit(steps);
  const Linear value = Linear::of(axis, inner).add(Linear::of(steps));
  for (loops::Output& output : group.nest.outputs) output.index.replace(axis, value);
  for (Linear& index : point_) index.replace(axis, value);
  for (Use& use : uses_)
    for (Linear& index : use.point) index.replace(axis, value);
  return true;
}

}  // namespace sinter::fuse
