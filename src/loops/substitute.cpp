#include "loops/substitute.hpp"

#include <optional>

#include "loops/chains.hpp"
#include "loops/identities.hpp"

namespace sinter::loops {
namespace {

using Is = Term::Is;

// What a term becomes if it is a guard that always holds, and if it is one that never does or is
// wanted only where such a guard holds.
constexpr int kAlways = -1, kNever = -2;

class Substitution {
 public:
  /// Each of `values` makes a copy of what depends on `axis`, which then has `extent`.
  Substitution(const Nest& old, Axes axis, List<Linear> values, Size extent)
      : old_(old),
        axis_(axis),
        gone_(extent == 1 ? axis : 0),
        values_(std::move(values)),
        copies_(values_.size() * old.flow.size()) {
    new_.flow.extents = old.flow.extents;
    if (axis) new_.flow.extents[std::countr_zero(axis)] = extent;
    new_.parallel = old.parallel & ~gone_;
    new_.steps = old.steps;
  }

  Nest run() && {
    for (const int term : old_.terms()) {
      const bool moves = old_.flow.axes_of(term) & axis_;
      for (size_t i = 0; i < values_.size(); ++i)
        copy_of(term, i) = moves || i == 0 ? copy(term, i) : copy_of(term, 0);
    }
    for (const Output& output : old_.outputs)
      for (size_t i = 0; i < (old_.axes_of(output) & axis_ ? values_.size() : 1); ++i) {
        Output& own = new_.outputs.emplace_back(output);
        own.term = copy_of(output.term, i);
        own.index = *index_for(output.index, i);
      }
    for (const int term : old_.in_each_step) new_.in_each_step.push_back(copy_of(term, 0));
    return std::move(new_);
  }

 private:
  int& copy_of(int term, size_t i) { return copies_[term * values_.size() + i]; }

  std::optional<Linear> index_for(const Linear& index, size_t i) {
    Linear result = Linear::fixed(index.constant);
    for (const auto [variable, factor] : index.parts) {
      if (variable < kMaxAxes) {
        result.add(has(axis_, variable) ? values_[i] : Linear::of(variable), factor);
        continue;
      }
      const int checked = copy_of(Dataflow::term_of(variable), i);
      if (checked == kNever) return std::nullopt;
      result.add(Linear::of(Dataflow::variable_of(checked)), factor);
    }
    return result;
  }

  int copy(int id, size_t i) {
    Term term = old_.flow[id];
    term.scope &= ~gone_;
    if (term.is == Is::Reduce && has(axis_, term.over[0])) return unrolled(term);
    for (int& operand : term.operands)
      if (operand >= 0) operand = copy_of(operand, i);
    if (term.is == Is::Select) return select(std::move(term));
    std::optional<Linear> index = index_for(term.index, i);
    if (!index || std::ranges::count(term.operands, kNever)) return kNever;
    term.index = std::move(*index);
    if (term.is == Is::Within) return within(std::move(term));
    return add(std::move(term));
  }

  int add(Term term) { return add_simplified(new_.flow, std::move(term)); }

  int select(Term term) {
    const auto [guard, value, other, unused] = term.operands;
    if (guard == kNever || value == kNever) return other;
    return guard == kAlways || other == kNever ? value : add(std::move(term));
  }

  int within(Term term) {
    const auto [lowest, highest] = new_.flow.range_of(term.index);
    if (highest < 0 || lowest >= term.bound) return kNever;
    return lowest >= 0 && highest < term.bound ? term.operands[0] : add(std::move(term));
  }

  int unrolled(const Term& reduction) {
    List<int> terms;
    for (size_t i = 0; i < values_.size(); ++i) terms.push_back(copy_of(reduction.operands[0], i));
    if (std::ranges::count(terms, kNever)) return kNever;
    return chain_of(new_.flow, terms, reduction.combine, reduction.traversal, reduction.dtype);
  }

  const Nest& old_;
  const Axes axis_, gone_;
  const List<Linear> values_;
  List<int> copies_;
  Nest new_;
};

}  // namespace

Nest simplified(const Nest& nest) { return Substitution(nest, 0, List<Linear>(1), 0).run(); }

Nest unrolled(const Nest& nest, int axis) {
  List<Linear> values;
  for (int64_t i = 0; i < nest.flow.extents[axis].exactly(); ++i)
    values.push_back(Linear::fixed(i));
  return Substitution(nest, axis_bit(axis), std::move(values), 1).run();
}

Nest narrowed(const Nest& nest, int axis, Size begin, Size end) {
  Linear value = Linear::fixed(begin);
  if (end - begin > 1) value.add(Linear::of(axis));
  return Substitution(nest, axis_bit(axis), {value}, end - begin).run();
}

}  // namespace sinter::loops
