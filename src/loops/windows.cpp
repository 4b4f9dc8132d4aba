#include "loops/windows.hpp"

#include <tuple>

#include "support/tuning.hpp"

namespace sinter::loops {
namespace {

using Is = Term::Is;

// Whether the steps along a parallel axis are shorter than the reach of the axis that `reduction`
// goes over. Lanes leave that axis only for one that they can load from without gathering.
bool slides(const Nest& nest, const Term& reduction, const Linear& index) {
  const int axis = reduction.over[0];
  const List<Size>& extents = nest.flow.extents;
  const Size step = abs(index.factor_of(axis));
  return step != 0 && std::ranges::any_of(index.parts, [&](const Linear::Part& part) {
           if (part.variable >= kMaxAxes || !has(nest.parallel, part.variable)) return false;
           const Size stride = abs(part.factor);
           return stride < step * extents[axis] && step < stride * extents[part.variable] &&
                  (reduction.traversal == Traversal::Serial || stride <= tuning::kMostLoneStride);
         });
}

bool is_one_run(const Dataflow& flow, const Term& term) {
  return term.is == Is::Reduce && term.over.size() == 1 &&
         (!term.is_ordered() || flow.extents[term.over[0]] <= term.run);
}

bool can_unroll(const Nest& nest, const List<int>& terms, int axis) {
  const Dataflow& flow = nest.flow;
  double count = 0;
  for (const int id : terms) {
    const Term& term = flow[id];
    if (has(axes_in(term.over), axis) && !is_one_run(flow, term)) return false;
    if (term.is == Is::Reduce && has(term.scope, axis)) return false;
    count += has(flow.axes_of(id) | axes_in(term.over), axis) ? flow.extents[axis].roughly() : 0;
  }
  const auto is_stored = [&](const Output& output) { return has(nest.axes_of(output), axis); };
  return count <= tuning::kMostWindowTerms && std::ranges::none_of(nest.outputs, is_stored);
}

// Narrows `stretch` to the indices at which `test` comes out as it does at `middle`, wherever the
// other axes stand.
void narrow(const Dataflow& flow, const Term& test, Size middle, Stretch& stretch) {
  const Size factor = test.index.factor_of(stretch.axis), step = abs(factor);
  Linear rest = test.index;
  rest.replace(stretch.axis, Linear::fixed(middle));
  const auto [lowest, highest] = flow.range_of(rest);
  const Size far = flow.extents[stretch.axis] * step;
  // How far the index can fall and rise.
  Size down = lowest, up = test.bound - 1 - highest;
  if (highest < 0) std::tie(down, up) = std::pair(far, -1 - highest);
  if (lowest >= test.bound) std::tie(down, up) = std::pair(lowest - test.bound, far);
  if (factor < 0) std::swap(down, up);
  stretch.begin = max(stretch.begin, middle - floor_div(down, step));
  stretch.end = min(stretch.end, middle + floor_div(up, step) + 1);
}

Stretch interior_along(const Nest& nest, const List<int>& tests, int axis) {
  const Size extent = nest.flow.extents[axis];
  Stretch stretch{axis, 0, extent};
  for (const int test : tests)
    if (nest.flow[test].index.factor_of(axis) != 0)
      narrow(nest.flow, nest.flow[test], extent / 2, stretch);
  return stretch;
}

// Of the loads that move along `axis`.
Size least_stride(const Nest& nest, int axis) {
  Size least = INT64_MAX;
  for (const int id : nest.terms())
    if (const Term& term = nest.flow[id]; term.is == Is::Load && term.index.factor_of(axis) != 0)
      least = min(least, abs(term.index.factor_of(axis)));
  return least;
}

// Whether the guard is most of the kernel's work, and borders of their own would add little.
bool is_slowed_by_guard(const Nest& nest, const List<int>& terms, const Term& load) {
  const auto& parts = nest.outputs[0].index.parts;
  const auto row = std::ranges::find(parts, Size(1), &Linear::Part::factor);
  if (terms.size() > tuning::kTermsOfAPaddedCopy || row == parts.end()) return false;
  return nest.flow.extents[row->variable] >= tuning::kLongPaddedRow ||
         load.index.factor_of(row->variable) > kernel::kMaxFixedStride;
}

bool has_many_guards(const Nest& nest, const List<int>& terms) {
  double guards = 0;
  for (const int id : terms) {
    const Term& term = nest.flow[id];
    if (term.is != Is::Load || term.operands[0] < 0) continue;
    const double loads = nest.flow.volume(nest.flow.axes_of(id));
    if (loads >= tuning::kAllGuardsWorthPeeling && is_slowed_by_guard(nest, terms, term))
      return true;
    guards += loads;
  }
  const double results = nest.flow.volume(nest.parallel) * static_cast<double>(nest.outputs.size());
  return guards >= std::max(tuning::kGuardsWorthPeeling * results, tuning::kAllGuardsWorthPeeling);
}

}  // namespace

std::optional<int> window_to_unroll(const Nest& nest) {
  const List<int> terms = nest.terms();
  for (const int id : nest.flow.reductions_in(terms)) {
    const Term& reduction = nest.flow[id];
    const auto reads_a_window = [&](int term) {
      return nest.flow[term].is == Is::Load && slides(nest, reduction, nest.flow[term].index);
    };
    if (std::ranges::any_of(terms, reads_a_window) && can_unroll(nest, terms, reduction.over[0]))
      return reduction.over[0];
  }
  return std::nullopt;
}

Axes axes_across_seams(const Nest& nest, int axis) {
  Axes axes = 0;
  for (const int id : nest.terms())
    if (const Term& term = nest.flow[id]; term.is == Is::Within && term.index.factor_of(axis) != 0)
      axes |= nest.flow.axes_of(term.index);
  return axes & nest.parallel;
}

List<Stretch> interior_of(const Nest& nest) {
  List<int> tests = nest.terms();
  if (!has_many_guards(nest, tests)) return {};
  std::erase_if(tests, [&](int term) { return nest.flow[term].is != Is::Within; });
  Axes tested = 0;
  for (const int test : tests) tested |= nest.flow.axes_of(nest.flow[test].index);
  List<Stretch> interior;
  bool is_worthwhile = true;
  for_each_axis(tested & nest.parallel, [&](int axis) {
    const Stretch stretch = interior_along(nest, tests, axis);
    const Size length = stretch.end - stretch.begin;
    is_worthwhile &= 2 * length >= nest.flow.extents[axis] &&
                     (least_stride(nest, axis) > 2 || length >= tuning::kShortestPeeledRow);
    if (length < nest.flow.extents[axis]) interior.push_back(stretch);
  });
  if (!is_worthwhile) return {};
  std::ranges::sort(interior, {}, [&](const Stretch& s) { return -least_stride(nest, s.axis); });
  return interior;
}

}  // namespace sinter::loops
