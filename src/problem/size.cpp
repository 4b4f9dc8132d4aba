#include "problem/size.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "support/check.hpp"
#include "support/recent.hpp"

namespace sinter::problem {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local Tracer* current = nullptr;

}  // namespace

void Size::keep_between(int64_t lowest, int64_t highest) const {
  if (!formula_ || !current) return;
  Tracer::Formula& own = current->noted_.formulas_[formula_];
  own.lowest = std::max(own.lowest, lowest);
  own.highest = std::min(own.highest, highest);
}

void Size::put_in(int64_t& place) const {
  place = value_;
  if (formula_) current->noted_.outputs_.push_back({&place, formula_});
}

Size Size::apply_traced(Operation operation, Size a, Size b) {
  using enum Operation;
  if (!current) return compute(operation, a.value_, b.value_);
  const auto is = [](Size size, int64_t value) { return !size.formula_ && size.value_ == value; };
  if (operation == Divide) SINTER_ASSERT(b != 0);
  if (operation != Subtract && operation != Divide && a.formula_ < b.formula_) std::swap(a, b);
  if (is(b, 0) && (operation == Add || operation == Subtract)) return a;
  if (is(b, 1) && (operation == Multiply || operation == Divide)) return a;
  if ((is(b, 0) && operation == Multiply) || (is(a, 0) && operation == Divide)) return 0;
  if (a.formula_ == b.formula_ && (operation == Subtract || operation == Divide))
    return operation == Divide;
  const int32_t first = current->formula_of(a), second = current->formula_of(b);
  return current->add(operation, first, second, compute(operation, a.value_, b.value_));
}

void Size::guard_less(Size a, Size b) {
  if (a.formula_ && b.formula_) return guard_less(a - b, 0);
  const bool holds = a.value_ < b.value_;
  if (a.formula_)
    holds ? a.keep_between(INT64_MIN, b.value_ - 1) : a.keep_between(b.value_, INT64_MAX);
  else
    holds ? b.keep_between(a.value_ + 1, INT64_MAX) : b.keep_between(INT64_MIN, a.value_);
}

// A guard is checked as soon as its value is known, so no divisor is 0.
bool Formulas::work_out(std::span<const int64_t> inputs) {
  for (const auto& [operation, result, a, b, lowest, highest] : formulas_) {
    const int64_t value =
        operation == Operation::Input ? inputs[a] : compute(operation, values_[a], values_[b]);
    if (value < lowest || value > highest) return false;
    values_[result] = value;
  }
  for (const auto [place, value] : outputs_) *place = values_[value];
  return true;
}

Tracer::Tracer() {
  noted_.formulas_.push_back({Operation::Constant, 0, 0, 0});
  noted_.values_.push_back(0);
  current = this;
}

Tracer::~Tracer() { current = nullptr; }

Untraced::Untraced() : paused_(std::exchange(current, nullptr)) {}
Untraced::~Untraced() { current = paused_; }

Size Tracer::input(size_t index, int64_t value) {
  return add(Operation::Input, static_cast<int32_t>(index), 0, value);
}

int32_t Tracer::formula_of(Size size) {
  return size.formula_ ? size.formula_ : add(Operation::Constant, 0, 0, size.value_).formula_;
}

int32_t& Tracer::slot_for(const Formula& formula, int64_t value) {
  for (uint64_t at = mix(mix(value, formula.a), formula.b) * 0x9e3779b97f4a7c15 >> 32;; ++at) {
    int32_t& slot = slots_[at & (slots_.size() - 1)];
    const Formula& other = noted_.formulas_[slot];
    if (slot == 0 || (other.operation == formula.operation && other.a == formula.a &&
                      other.b == formula.b && noted_.values_[slot] == value))
      return slot;
  }
}

// Equal formulas are one.
Size Tracer::add(Operation operation, int32_t a, int32_t b, int64_t value) {
  std::vector<Formula>& formulas = noted_.formulas_;
  if (slots_.size() <= 2 * formulas.size()) {
    slots_.assign(std::bit_ceil(4 * formulas.size() + 128), 0);
    for (const Formula& old : formulas | std::views::drop(1))
      slot_for(old, noted_.values_[old.result]) = old.result;
  }
  const Formula formula{operation, static_cast<int32_t>(formulas.size()), a, b};
  int32_t& slot = slot_for(formula, value);
  if (slot == 0) {
    formulas.push_back(formula);
    noted_.values_.push_back(value);
    slot = formula.result;
  }
  Size size = value;
  size.formula_ = slot;
  return size;
}

Formulas Tracer::finish() && {
  std::vector<bool> is_needed(noted_.formulas_.size());
  for (const Formulas::Output& output : noted_.outputs_) is_needed[output.value] = true;
  for (const Formula& own : std::views::reverse(noted_.formulas_)) {
    if (own.lowest != INT64_MIN || own.highest != INT64_MAX) is_needed[own.result] = true;
    if (is_needed[own.result] && own.operation != Operation::Input)
      is_needed[own.a] = is_needed[own.b] = true;
  }
  std::erase_if(noted_.formulas_, [&](const Formula& own) {
    return !is_needed[own.result] || own.operation == Operation::Constant;
  });
  return std::move(noted_);
}

}  // namespace sinter::problem
