#include "plan/dataflow.hpp"

#include <algorithm>

#include "ops/ops.hpp"
#include "plan/reduction_order.hpp"
#include "support/check.hpp"
#include "support/integers.hpp"

namespace sinter::plan {
namespace {

int own_cost(const Term& term) {
  if (term.is == Term::Is::Apply)
    return ops::cost_of(std::bit_cast<detail::StepCode>(term.code).op);
  return term.is == Term::Is::Number || term.is == Term::Is::Part ? 0 : 1;
}

}  // namespace

int Dataflow::add_axis(int64_t extent) {
  SINTER_CHECK(extents.size() < kMaxAxes, LimitError,
               "a kernel needs more than {} loops; merge dimensions with reshape()", kMaxAxes);
  extents.push_back(extent);
  return static_cast<int>(extents.size()) - 1;
}

int Dataflow::add(const Term& term) {
  const auto [entry, fresh] = known_.try_emplace(term, static_cast<int>(size()));
  if (!fresh) return entry->second;
  Axes axes = axes_of(term.index);
  for (const int operand : term.operands)
    if (operand >= 0) axes |= axes_of(operand);
  if (term.is == Term::Is::Reduce) axes &= ~axis_bit(term.axis);
  if (term.is == Term::Is::Scan) axes |= axis_bit(term.axis);
  entries_.push_back({term, axes});
  return entry->second;
}

Axes Dataflow::axes_of(const Linear& index) const {
  Axes axes = 0;
  for (const auto [variable, factor] : index.parts)
    axes |= variable < kMaxAxes ? axis_bit(variable) : axes_of(term_of(variable));
  return axes;
}

double Dataflow::volume(Axes axes) const {
  double volume = 1;
  for_each_axis(axes, [&](int axis) { volume *= static_cast<double>(extents[axis]); });
  return volume;
}

void Dataflow::forget(int axis) {
  for (Entry& entry : entries_) entry.axes &= ~axis_bit(axis);
}

Dataflow::Range Dataflow::range_of(const Linear& index) const {
  const auto range_of_variable = [&](int variable) -> Range {
    if (variable < kMaxAxes) return {0, extents[variable] - 1};
    const Term& term = (*this)[term_of(variable)];
    if (term.is == Term::Is::Checked) return {0, term.bound - 1};
    const Range dividend = range_of(term.index);
    return {floor_div(dividend.lowest, term.bound), floor_div(dividend.highest, term.bound)};
  };
  Range range{index.constant, index.constant};
  for (const auto [variable, factor] : index.parts) {
    const auto [lowest, highest] = range_of_variable(variable);
    range.lowest += factor * (factor > 0 ? lowest : highest);
    range.highest += factor * (factor > 0 ? highest : lowest);
  }
  return range;
}

Linear Dataflow::divide(const Linear& dividend, int64_t divisor, int node) {
  Linear whole = Linear::fixed(floor_div(dividend.constant, divisor));
  for (const auto [variable, factor] : dividend.parts)
    whole.add(Linear::of(variable), factor / divisor);
  const Linear rest = Linear(dividend).add(whole, -divisor);
  const auto [lowest, highest] = range_of(rest);
  if (floor_div(lowest, divisor) == floor_div(highest, divisor))
    return whole.add(Linear::fixed(floor_div(lowest, divisor)));
  const int quotient =
      add({.is = Term::Is::Quotient, .dtype = DType::Int64, .index = rest, .bound = divisor});
  set_node(quotient, node);
  return whole.add(Linear::of(variable_of(quotient)));
}

std::vector<int> Dataflow::needed_by(const std::vector<int>& roots,
                                     const std::function<bool(int)>& enters) const {
  std::vector<int> terms;
  std::vector<bool> seen(size());
  std::vector<std::pair<int, bool>> stack;
  for (size_t i = roots.size(); i-- > 0;) stack.emplace_back(roots[i], false);
  while (!stack.empty()) {
    const auto [term, expanded] = stack.back();
    stack.pop_back();
    if (expanded) terms.push_back(term);
    if (seen[term]) continue;
    seen[term] = true;
    if (enters && !enters(term)) continue;
    stack.emplace_back(term, true);
    const auto first = std::ssize(stack);
    for_each_operand(term, [&](int operand) { stack.emplace_back(operand, false); });
    std::reverse(stack.begin() + first, stack.end());
  }
  return terms;
}

double Dataflow::cost_along(int root, Axes axes) const {
  double cost = 0;
  std::vector<int> nested;
  const auto enters = [&](int term) {
    if (!(axes_of(term) & axes)) return false;
    if ((*this)[term].is == Term::Is::Reduce) nested.push_back(term);
    return (*this)[term].is != Term::Is::Reduce;
  };
  for (const int term : needed_by({root}, enters)) cost += own_cost((*this)[term]);
  for (const int term : nested) {
    const Term& reduction = (*this)[term];
    cost += static_cast<double>(extents[reduction.axis]) *
            (1 + cost_along(reduction.operands[0], axis_bit(reduction.axis)));
  }
  return cost;
}

std::vector<int> Nest::terms() const {
  std::vector<int> roots;
  for (const Output& output : outputs) roots.push_back(output.term);
  return flow.needed_by(roots);
}

std::vector<int> Nest::reductions() const {
  std::vector<int> found = terms();
  std::erase_if(found, [&](int term) { return flow[term].is != Term::Is::Reduce; });
  return found;
}

bool is_ordered(const Dataflow& flow, int reduction) {
  return order_matters(flow[reduction].dtype, flow[reduction].combine);
}

}  // namespace sinter::plan
