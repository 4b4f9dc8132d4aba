#include "plan/views.hpp"

#include <algorithm>
#include <optional>

namespace sinter::plan {
namespace {

std::vector<size_t> outermost_first(const Layout& base) {
  std::vector<size_t> dims;
  for (size_t d = 0; d < base.rank(); ++d)
    if (base.sizes[d] > 1) dims.push_back(d);
  std::ranges::sort(dims, std::greater{}, [&](size_t d) { return base.strides[d]; });
  return dims;
}

// Writes the view's offset and strides as digits in the base's sizes, which is right if no digit
// ever carries. Unlike a division this holds for any point, even one that a predicate rules out.
std::optional<Point> without_carries(const Point& point, const Read& view, const Layout& base,
                                     int parts) {
  const IntList& sizes = view.layout->sizes;
  IntList strides = view.layout->strides;
  int64_t offset = view.offset;
  Point result(base.rank());
  for (const size_t k : outermost_first(base)) {
    const int64_t unit = base.strides[k] * parts;
    int64_t lowest = result[k].constant = offset / unit, highest = lowest;
    offset %= unit;
    for (size_t d = 0; d < sizes.size(); ++d) {
      const int64_t digit = strides[d] / unit;
      strides[d] %= unit;
      if (sizes[d] == 1) continue;
      result[k].add(point[d], digit);
      (digit > 0 ? highest : lowest) += digit * (sizes[d] - 1);
    }
    if (lowest < 0 || highest >= base.sizes[k]) return std::nullopt;
  }
  return result;
}

}  // namespace

Point broadcast_point(const Point& point, const Layout& operand) {
  Point result(operand.rank());
  for (size_t back = 1; back <= operand.rank(); ++back)
    if (operand.sizes[operand.rank() - back] > 1)
      result[operand.rank() - back] = point[point.size() - back];
  return result;
}

Linear offset_of(const Point& point, const Layout& layout, int64_t first) {
  Linear offset = Linear::fixed(first);
  for (size_t d = 0; d < layout.rank(); ++d)
    if (layout.sizes[d] > 1) offset.add(point[d], layout.strides[d]);
  return offset;
}

Point point_in_base(Dataflow& flow, const Point& point, const Read& view, const Layout& base,
                    int parts) {
  if (auto direct = without_carries(point, view, base, parts)) return *direct;
  Point result(base.rank());
  Linear rest = flow.divide(offset_of(point, *view.layout, view.offset), parts, view.node);
  const std::vector<size_t> dims = outermost_first(base);
  for (size_t i = dims.size(); i-- > 1;) {
    Linear outer = flow.divide(rest, base.sizes[dims[i]], view.node);
    result[dims[i]] = rest.add(outer, -base.sizes[dims[i]]);
    rest = std::move(outer);
  }
  if (!dims.empty()) result[dims[0]] = rest;
  return result;
}

}  // namespace sinter::plan
