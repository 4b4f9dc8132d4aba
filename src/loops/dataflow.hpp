// What a kernel computes, as pure functions of its axes: views have become indices, and there are
// no loops yet.
#pragma once

#include <algorithm>
#include <array>
#include <sinter/detail/step.hpp>
#include <utility>

#include "kernel/program.hpp"
#include "loops/linear.hpp"

namespace sinter::loops {

/// How a reduction's loops go through a run of terms (problem/sum_order.hpp).
enum class Traversal : uint8_t {
  Serial,
  Lanes,
  Folded,  ///< one term at a time, to the bits that Lanes would give for a single run
};

struct Term {
  enum class Is : uint8_t {
    Load,      ///< memory at `argument`, element `index`; only where operand 0 holds, if given
    Number,    ///< the user's, in `argument`
    Position,  ///< the value of `index`, plus that of `argument`
    Convert,   ///< operand 0 in this dtype; operand 1, if given, is computed for its fault
    Apply,     ///< the op `code`
    Part,      ///< the real (`bound` 0) or imaginary (1) part of operand 0
    Pair,      ///< operands 0 and 1 under `combine`; without operand 0, the identity and operand 1
    Fma,       ///< operand 1 times operand 2, plus operand 0 if given, and rounded once
    Within,    ///< whether 0 <= `index` < `bound`, and operand 0 holds if given
    Select,    ///< operand 0, a Within, ? operand 1 : operand 2
    Checked,   ///< operand 0 if it is below `bound`, else a fault (where operand 1 holds) and 0
    Anchor,    ///< operand 0, which is to be computed in the loops of `scope`
    Reduce,    ///< operand 0 combined `over` some axes; only the chunk at `index`, if given
    Carry,     ///< state number `argument`: operand 0 at first, and then what its Last passes on
    Last,      ///< passes operand 0 on to the Carry in operand 1, and is that after the last step
  };

  Is is;
  DType dtype;
  std::array<int, detail::kMaxArity> operands{-1, -1, -1, -1};
  int argument = 0;
  Linear index{};
  Size bound = 0;
  uint64_t code = 0;  ///< the bits of a StepCode
  int site = -1;      ///< the fault that it may raise
  bool wraps = false;

  kernel::Combine combine = kernel::Combine::Sum;
  Traversal traversal = Traversal::Serial;
  Axes scope = 0;           ///< from Anchor on: the loops around it, and no others may be
  List<int> over{};         ///< outermost first
  Size run = 0, chunk = 0;  ///< along `over[0]`; no chunk if all terms make one run

  bool is_chunk() const { return is == Is::Reduce && !index.parts.empty(); }
  /// Whether another order of its terms could give other bits.
  bool is_ordered() const;
  bool operator==(const Term&) const = default;
};

/// Equal terms are one. An axis is just a name with an extent: a reduction takes the name of an
/// axis that it does not depend on, so that what it shares with its consumer is one term.
class Dataflow {
 public:
  List<Size> extents;  ///< of each axis

  int add_axis(Size extent);
  /// Makes `axis` count blocks of `inner` steps, and returns a new axis for the steps.
  int split_axis(int axis, Size inner);
  double volume(Axes axes) const;

  int add(Term term);
  int size() const { return static_cast<int>(terms_.size()); }
  const Term& operator[](int term) const { return terms_[term]; }
  /// For a change that keeps the term's value.
  Term& edit(int term) {
    last_roots_.clear();
    return terms_[term];
  }

  /// The axes that its value depends on.
  Axes axes_of(int term) const { return axes_[term]; }
  Axes axes_of(const Linear& index) const;
  /// Call after edits that change those, with each term after its operands.
  void update_axes(const List<int>& terms);

  /// The variable that stands for a Checked term in an index.
  static int variable_of(int term) { return kMaxAxes + term; }
  static int term_of(int variable) { return variable - kMaxAxes; }

  struct Range {
    Size lowest, highest;
  };
  Range range_of(const Linear& index) const;

  template <class Visit>
  void for_each_operand(int term, Visit visit) const {
    for (const int operand : terms_[term].operands)
      if (operand >= 0) visit(operand);
    for (const Linear::Part& part : terms_[term].index.parts)
      if (part.variable >= kMaxAxes) visit(term_of(part.variable));
  }

  /// All that `roots` are computed from, and they themselves, each after its operands. The search
  /// stops at terms that `enters` refuses, and leaves them out.
  template <class Enters>
  List<int> needed_by(const List<int>& roots, Enters enters) const {
    List<int> found;
    List<uint8_t> seen(terms_.size());
    List<std::pair<int, bool>> stack;
    for (size_t i = roots.size(); i-- > 0;) stack.emplace_back(roots[i], false);
    while (!stack.empty()) {
      const auto [term, expanded] = stack.back();
      stack.pop_back();
      if (expanded) found.push_back(term);
      if (std::exchange(seen[term], 1) || !enters(term)) continue;
      stack.emplace_back(term, true);
      const auto first = std::ssize(stack);
      for_each_operand(term, [&](int operand) { stack.emplace_back(operand, false); });
      std::reverse(stack.begin() + first, stack.end());
    }
    return found;
  }
  List<int> needed_by(const List<int>& roots) const;

  /// The Reduce terms among `terms`.
  List<int> reductions_in(List<int> terms) const;

 private:
  Axes own_axes(int term) const;
  int& slot_for(const Term& term);
  void rehash();

  List<Term> terms_;
  List<Axes> axes_;
  List<int> slots_;  // a hash table of terms, in which -1 is free
  // Most questions about a nest begin with the same search.
  mutable List<int> last_roots_, last_needed_;
};

}  // namespace sinter::loops
