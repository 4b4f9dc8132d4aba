#include "loops/dataflow.hpp"

#include "problem/sum_order.hpp"
#include "support/check.hpp"
#include "support/recent.hpp"

namespace sinter::loops {
namespace {

uint64_t hash_of(const Term& term) {
  uint64_t hash = mix(static_cast<uint64_t>(term.is), term.code + term.argument);
  for (const int operand : term.operands) hash = mix(hash, operand);
  for (const auto [variable, factor] : term.index.parts)
    hash = mix(hash, factor.sample() + variable);
  return mix(hash, term.index.constant.sample()) * 0x9e3779b97f4a7c15 >> 32;
}

}  // namespace

bool Term::is_ordered() const { return problem::order_matters(dtype, combine); }

int Dataflow::add_axis(Size extent) {
  SINTER_CHECK(extents.size() < kMaxAxes, LimitError,
               "a kernel needs more than {} loops; merge dimensions with reshape()", kMaxAxes);
  extents.push_back(extent);
  return static_cast<int>(extents.size()) - 1;
}

int Dataflow::split_axis(int axis, Size inner) {
  const int steps = add_axis(inner);
  extents[axis] = extents[axis] / inner;
  const Linear value = Linear::of(axis, inner).add(Linear::of(steps));
  for (int id = 0; id < size(); ++id) {
    terms_[id].index.replace(axis, value);
    for (Axes* axes : {&terms_[id].scope, &axes_[id]})
      if (has(*axes, axis)) *axes |= axis_bit(steps);
  }
  rehash();
  return steps;
}

double Dataflow::volume(Axes axes) const {
  double volume = 1;
  for_each_axis(axes, [&](int axis) { volume *= extents[axis].roughly(); });
  return volume;
}

int& Dataflow::slot_for(const Term& term) {
  for (uint64_t at = hash_of(term);; ++at)
    if (int& slot = slots_[at & (slots_.size() - 1)]; slot < 0 || terms_[slot] == term) return slot;
}

void Dataflow::rehash() {
  slots_.assign(std::bit_ceil(4 * terms_.size() + 64), -1);
  for (int id = 0; id < size(); ++id) slot_for(terms_[id]) = id;
}

int Dataflow::add(Term term) {
  if (slots_.size() <= 2 * terms_.size()) rehash();
  int& slot = slot_for(term);
  if (slot >= 0) return slot;
  slot = size();
  if (terms_.empty()) terms_.reserve(16);
  terms_.push_back(std::move(term));
  axes_.push_back(own_axes(slot));
  return slot;
}

Axes Dataflow::own_axes(int id) const {
  const Term& term = terms_[id];
  Axes axes = term.scope | axes_of(term.index);
  if (term.is == Term::Is::Reduce || term.is == Term::Is::Last) return axes;
  for (const int operand : term.operands)
    if (operand >= 0) axes |= axes_[operand];
  return axes | axes_in(term.over);
}

Axes Dataflow::axes_of(const Linear& index) const {
  Axes axes = 0;
  for (const auto [variable, factor] : index.parts)
    axes |= variable < kMaxAxes ? axis_bit(variable) : axes_[term_of(variable)];
  return axes;
}

void Dataflow::update_axes(const List<int>& terms) {
  for (const int term : terms) axes_[term] = own_axes(term);
}

Dataflow::Range Dataflow::range_of(const Linear& index) const {
  Range range{index.constant, index.constant};
  for (const auto [variable, factor] : index.parts) {
    const Size count = variable < kMaxAxes ? extents[variable] : terms_[term_of(variable)].bound;
    (factor > 0 ? range.highest : range.lowest) += factor * (count - 1);
  }
  return range;
}

List<int> Dataflow::needed_by(const List<int>& roots) const {
  if (roots.empty() || roots != last_roots_) {
    last_needed_ = needed_by(roots, [](int) { return true; });
    last_roots_ = roots;
  }
  return last_needed_;
}

List<int> Dataflow::reductions_in(List<int> terms) const {
  std::erase_if(terms, [&](int term) { return terms_[term].is != Term::Is::Reduce; });
  return terms;
}

}  // namespace sinter::loops
