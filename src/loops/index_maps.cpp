#include "loops/index_maps.hpp"

namespace sinter::loops {
namespace {

// Writes the view's offset and strides as digits in the base's sizes, which is right if no digit
// ever carries. It holds for any point, even one that a guard rules out.
std::optional<Point> without_carries(const Point& point, const View& view, const Shape& base) {
  const List<Size>& sizes = view.layout->sizes;
  List<Size> strides = view.layout->strides;
  Size offset = view.offset;
  Point result(base.rank());
  for (const int64_t k : base.outermost_first()) {
    const Size unit = base.strides[k] * view.parts;
    Size lowest = result[k].constant = offset / unit, highest = lowest;
    offset = offset % unit;
    for (size_t d = 0; d < sizes.size(); ++d) {
      if (sizes[d] == 1) continue;
      const Size digit = strides[d] / unit;
      strides[d] = strides[d] % unit;
      result[k].add(point[d], digit);
      (digit > 0 ? highest : lowest) += digit * (sizes[d] - 1);
    }
    if (lowest < 0 || highest >= base.sizes[k]) return std::nullopt;
  }
  return result;
}

// An axis that makes the quotient change would stop doing so if it counted only to the next change.
void find_remedies(const Dataflow& flow, const Linear& rest, Size divisor, Location& location) {
  for (const auto [axis, factor] : rest.parts) {
    if (axis >= kMaxAxes || divisor % factor != 0) continue;
    const Size inner = divisor / abs(factor), extent = flow.extents[axis];
    if (extent > inner && extent % inner == 0) location.remedies.push_back({axis, inner});
  }
}

// The floor of `dividend / divisor`, if that is linear.
std::optional<Linear> divide(const Dataflow& flow, const Linear& dividend, Size divisor,
                             Location& location) {
  Linear whole;
  for (const auto [variable, factor] : dividend.parts)
    whole.add(Linear::of(variable), factor / divisor);
  const Linear rest = Linear(dividend).add(whole, -divisor);
  const auto [lowest, highest] = flow.range_of(rest);
  whole.constant = floor_div(lowest, divisor);
  if (whole.constant == floor_div(highest, divisor)) return whole;
  find_remedies(flow, rest, divisor, location);
  return std::nullopt;
}

}  // namespace

Point broadcast_point(const Point& point, const Shape& operand) {
  Point result(operand.rank());
  for (size_t back = 1; back <= operand.rank(); ++back)
    if (operand.sizes[operand.rank() - back] > 1)
      result[operand.rank() - back] = point[point.size() - back];
  return result;
}

Linear offset_of(const Point& point, const Shape& layout, Size first) {
  Linear offset = Linear::fixed(first);
  for (size_t d = 0; d < layout.rank(); ++d)
    if (layout.sizes[d] > 1) offset.add(point[d], layout.strides[d]);
  return offset;
}

Shape shape_of(const Linear& offset, const List<Size>& sizes) {
  List<Size> strides;
  for (int d = 0; d < std::ssize(sizes); ++d) strides.push_back(offset.factor_of(d));
  return {sizes, std::move(strides)};
}

bool is_always_inside(const Dataflow& flow, const Point& point, const Shape& layout) {
  for (size_t d = 0; d < layout.rank(); ++d)
    if (const auto [lowest, highest] = flow.range_of(point[d]);
        lowest < 0 || highest >= layout.sizes[d])
      return false;
  return true;
}

Location locate(const Dataflow& flow, const Point& point, const View& view, const Shape& base) {
  for (size_t d = 0; d < view.layout->rank(); ++d)
    if (view.layout->sizes[d] > 1 && view.layout->strides[d] % view.parts != 0) return {};
  Location location{without_carries(point, view, base)};
  if (location.point) return location;

  Point result(base.rank());
  const IntList dims = base.outermost_first();
  std::optional<Linear> rest =
      divide(flow, offset_of(point, *view.layout, view.offset), view.parts, location);
  for (size_t i = dims.size(); rest && i-- > 1;) {
    std::optional<Linear> outer = divide(flow, *rest, base.sizes[dims[i]], location);
    if (outer) result[dims[i]] = rest->add(*outer, -base.sizes[dims[i]]);
    rest = std::move(outer);
  }
  if (!rest) return location;
  if (!dims.empty()) result[dims[0]] = *rest;
  return {std::move(result)};
}

Location locate_dims(const View& view, const Shape& base) {
  Dataflow flow;
  flow.extents = view.layout->sizes;
  Point point(view.layout->rank());
  for (const int64_t d : view.layout->innermost_first) point[d] = Linear::of(static_cast<int>(d));
  return locate(flow, point, view, base);
}

}  // namespace sinter::loops
