#include "problem/equations.hpp"

#include <algorithm>

#include "support/integers.hpp"

namespace sinter::problem {
namespace {

// Any two values within this have a sum and a difference.
constexpr int64_t kLargest = INT64_MAX / 4;

std::optional<int64_t> bounded_times_plus(int64_t a, int64_t b, int64_t c) {
  int64_t result = 0;
  if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result) ||
      result > kLargest || result < -kLargest)
    return std::nullopt;
  return result;
}

}  // namespace

// Works through the equations that have at most one unknown left.
class Equations::Solver {
 public:
  explicit Solver(const Equations& equations)
      : equations_(equations), values_(equations.entries_.size()) {
    for (Variable v = 0; v < std::ssize(values_); ++v)
      if (equations.entries_[v].is_constant) values_[v] = equations.original(v);
    for (const auto& [result, a, b, c] : equations.equations_)
      open_.push_back(
          {equations.root(result), equations.root(a), equations.root(b), equations.root(c)});
  }

  /// Does nothing if the variable has a value, and then returns false.
  bool set(Variable v, int64_t value) {
    std::optional<int64_t>& slot = values_[equations_.root(v)];
    if (slot) return false;
    slot = value;
    return true;
  }

  void propagate() {
    while (std::erase_if(open_, [&](const Equation& equation) { return settle(equation); }) > 0) {
    }
  }

  std::optional<std::vector<int64_t>> solution() const {
    if (contradicted_ || !open_.empty()) return std::nullopt;
    std::vector<int64_t> all(values_.size());
    for (Variable v = 0; v < std::ssize(all); ++v)
      all[v] = values_[equations_.root(v)].value_or(equations_.original(v));
    return all;
  }

 private:
  // Returns false if too little is known.
  bool settle(const Equation& equation) {
    auto &result = values_[equation.result], &a = values_[equation.a], &b = values_[equation.b],
         &c = values_[equation.c];
    if (!result + !a + !b + !c > 1) return false;
    if (!result) {
      result = checked(bounded_times_plus(*a, *b, *c));
    } else if (!c) {
      c = checked(bounded_times_plus(-*a, *b, *result));
    } else if (!a) {
      a = quotient(*result - *c, *b);
    } else if (!b) {
      b = quotient(*result - *c, *a);
    } else {
      const int64_t rest = checked(bounded_times_plus(-*a, *b, *result - *c));
      contradicted_ |= rest != 0 && (rest < 0 || rest >= std::min(*a, *b));
    }
    return true;
  }

  int64_t quotient(int64_t n, int64_t divisor) {
    return checked(divisor > 0 ? bounded_times_plus(floor_div(n, divisor), 1, 0) : std::nullopt);
  }

  int64_t checked(std::optional<int64_t> value) {
    contradicted_ |= !value;
    return value.value_or(1);
  }

  const Equations& equations_;
  std::vector<std::optional<int64_t>> values_;  // by root
  std::vector<Equation> open_;
  bool contradicted_ = false;
};

Variable Equations::add(int64_t original, bool is_constant) {
  const auto v = static_cast<Variable>(entries_.size());
  entries_.push_back({original, v, is_constant});
  return v;
}

Variable Equations::times_plus(Variable a, Variable b, Variable c) {
  if (is(a, 0) || is(b, 0)) return c;
  if (is(c, 0) && (is(a, 1) || is(b, 1))) return is(a, 1) ? b : a;
  const int64_t value =
      bounded_times_plus(original(a), original(b), original(c)).value_or(kLargest);
  if (is_constant(a) && is_constant(b) && is_constant(c)) return constant(value);
  equations_.push_back({unknown(value), a, b, c});
  return equations_.back().result;
}

void Equations::unify(Variable a, Variable b) {
  const Variable first = std::min(root(a), root(b)), second = std::max(root(a), root(b));
  entries_[first].is_constant |= entries_[second].is_constant;
  entries_[second].parent = first;
}

Variable Equations::root(Variable v) const {
  while (entries_[v].parent != v) v = entries_[v].parent;
  return v;
}

std::optional<std::vector<int64_t>> Equations::solve(std::span<const Assignment> given,
                                                     std::span<const Variable> kept) const {
  Solver solver(*this);
  for (const auto& [variable, value] : given)
    if (solver.set(variable, value)) solver.propagate();
  solver.propagate();
  for (const Variable variable : kept)
    if (solver.set(variable, original(variable))) solver.propagate();
  return solver.solution();
}

}  // namespace sinter::problem
