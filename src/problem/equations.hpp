// Equations of the form `result = a * b + c` over integers, with one solution known from the start.
// Giving some variables other values leads to other solutions.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace sinter::problem {

using Variable = int;

struct Assignment {
  Variable variable;
  int64_t value;
};

class Equations {
 public:
  Variable constant(int64_t value) { return add(value, true); }
  Variable unknown(int64_t original) { return add(original, false); }
  Variable times_plus(Variable a, Variable b, Variable c);
  Variable times(Variable a, Variable b) { return times_plus(a, b, constant(0)); }
  Variable plus(Variable a, Variable b) { return times_plus(constant(1), a, b); }
  /// Makes them one variable. Their original values are equal.
  void unify(Variable a, Variable b);

  /// Its value in the solution that is known from the start.
  int64_t original(Variable v) const { return entries_[v].original; }
  bool is_constant(Variable v) const { return entries_[root(v)].is_constant; }
  /// The same for all that have been unified.
  Variable root(Variable v) const;

  /// The value of each variable, or nothing if the equations contradict each other. After `given`,
  /// each of `kept` in turn that does not follow yet keeps its original value. Solving for a factor
  /// rounds down, as the number of windows that fit in a row does.
  std::optional<std::vector<int64_t>> solve(std::span<const Assignment> given,
                                            std::span<const Variable> kept) const;

 private:
  struct Entry {
    int64_t original;
    Variable parent;
    bool is_constant;
  };
  struct Equation {
    Variable result, a, b, c;
  };
  class Solver;

  Variable add(int64_t original, bool is_constant);
  bool is(Variable v, int64_t value) const { return is_constant(v) && original(v) == value; }

  std::vector<Entry> entries_;
  std::vector<Equation> equations_;
};

}  // namespace sinter::problem
