// One kernel as pure functions of its axes, with views resolved into indices and no loops yet.
#pragma once

#include <array>
#include <bit>
#include <functional>
#include <map>
#include <vector>

#include "plan/linear.hpp"
#include "plan/problem.hpp"

namespace sinter::plan {

struct Term {
  enum class Is : uint8_t {
    Load,      ///< memory at `argument`, element `index`; only where operand 0 holds, if given
    Number,    ///< the user's, in `argument`
    Position,  ///< the value of `index`
    Convert,   ///< operand 0 in this dtype; operand 1, if given, is computed for its fault
    Apply,     ///< the op `code`
    Part,      ///< the real (`bound` 0) or imaginary (1) part of operand 0
    Pair,      ///< operands 0 and 1 under `combine`
    Within,    ///< whether 0 <= `index` < `bound`, and operand 0 holds if given
    Select,    ///< operand 0 ? operand 1 : operand 2
    Checked,   ///< operand 0 if it is below `bound`, else a fault (where operand 1 holds) and 0
    Quotient,  ///< `index` / `bound`: never computed, but it may cancel out of an index
    Reduce,    ///< operand 0 combined over `axis`, in the total's dtype
    Scan,      ///< operand 0 combined over `axis` so far
  };
  /// Which share of a reduction that is split among threads.
  enum class Stage : uint8_t {
    Whole,
    Chunk,   ///< only the chunk that starts at `index`
    Finish,  ///< over the chunks' totals
  };

  Is is;
  DType dtype;
  std::array<int, detail::kMaxArity> operands{-1, -1, -1, -1};
  Linear index{};
  int argument = 0;
  int64_t bound = 0;
  uint64_t code = 0;  ///< the bits of a StepCode
  int site = -1;      ///< the fault that it may raise
  bool wraps = false;

  kernel::Combine combine = kernel::Combine::Sum;
  Order order = Order::Serial;
  Stage stage = Stage::Whole;
  int axis = -1;
  int64_t run = 0, chunk = 0;  ///< as in reduction_order.hpp; no chunk if all terms fit one run

  auto operator<=>(const Term&) const = default;
};

/// Equal terms are one. An axis is just a name with an extent: a reduction takes the name of an
/// axis that it does not depend on, so that what it shares with its consumer is one term.
class Dataflow {
 public:
  std::vector<int64_t> extents;  ///< of each axis

  int add_axis(int64_t extent);
  int add(const Term& term);
  size_t size() const { return entries_.size(); }

  const Term& operator[](int term) const { return entries_[term].term; }
  /// For a change that keeps the term's value.
  Term& edit(int term) { return entries_[term].term; }

  /// The axes that its value depends on.
  Axes axes_of(int term) const { return entries_[term].axes; }
  Axes axes_of(const Linear& index) const;
  double volume(Axes axes) const;
  /// Call once no index names `axis` any more.
  void forget(int axis);

  /// The graph node that the term is the value of, or that it was made for; or -1.
  int node_of(int term) const { return entries_[term].node; }
  void set_node(int term, int node) { entries_[term].node = node; }

  /// The variable that stands for a Checked or a Quotient in an index.
  static int variable_of(int term) { return kMaxAxes + term; }
  static int term_of(int variable) { return variable - kMaxAxes; }

  struct Range {
    int64_t lowest, highest;
  };
  Range range_of(const Linear& index) const;
  /// The floor of `dividend / divisor`, with a Quotient in it only if it is not linear.
  Linear divide(const Linear& dividend, int64_t divisor, int node);

  template <class Visit>
  void for_each_operand(int term, Visit visit) const {
    for (const int operand : (*this)[term].operands)
      if (operand >= 0) visit(operand);
    for (const Linear::Part& part : (*this)[term].index.parts)
      if (part.variable >= kMaxAxes) visit(term_of(part.variable));
  }

  /// All that `roots` are computed from, and they themselves, each after its operands. The search
  /// stops at terms that `enters` refuses.
  std::vector<int> needed_by(const std::vector<int>& roots,
                             const std::function<bool(int)>& enters = {}) const;

  /// The instructions that one value of the term takes, leaving out what does not move along
  /// `axes`.
  double cost_along(int term, Axes axes) const;

 private:
  struct Entry {
    Term term;
    Axes axes;
    int node = -1;
  };
  std::vector<Entry> entries_;
  std::map<Term, int> known_;
};

struct Output {
  int term;
  int argument;
  Linear index;
};

/// The outputs, for every index of the `parallel` axes.
struct Nest {
  Dataflow flow;
  std::vector<Output> outputs;
  Axes parallel = 0;
  int chunk_axis = -1;  ///< in a nest that computes the chunks of reductions

  std::vector<int> terms() const;
  /// The Reduce terms among them, inner ones first.
  std::vector<int> reductions() const;
};

/// Whether the order of a Reduce term is fixed.
bool is_ordered(const Dataflow& flow, int reduction);

template <class Visit>
void for_each_axis(Axes axes, Visit visit) {
  for (; axes; axes &= axes - 1) visit(std::countr_zero(axes));
}

}  // namespace sinter::plan
