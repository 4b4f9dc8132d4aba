#include "fuse/cells.hpp"

#include <optional>

#include "fuse/alignment.hpp"
#include "fuse/sequences.hpp"
#include "loops/cost.hpp"
#include "problem/recurrence.hpp"
#include "problem/sum_order.hpp"
#include "support/tuning.hpp"

namespace sinter::fuse {
namespace {

using loops::List;
using problem::Kind;
using problem::Phase;
using problem::Role;
using problem::Shape;
using problem::Shaped;
using Cell = Shaped::Cell;

class CellFinder {
 public:
  CellFinder(Shaped& problem, std::span<const uint64_t> levels, int recurrence)
      : problem_(problem),
        levels_(levels),
        number_(static_cast<int16_t>(problem.cells.size())),
        cell_(problem.cells.emplace_back(Cell{.recurrence = recurrence, .place = recurrence})),
        is_after_(problem.size()) {}

  void run() && {
    add_results_and_body();
    if (std::ranges::all_of(cell_.members, [&](const auto& own) { return can_inline(own.node); }))
      find_sequences(problem_, cell_);
    if (cell_.domain && std::ranges::all_of(cell_.members, [&](auto& own) { return fits(own); }))
      add_followers();
    else
      prepare_replay();
  }

 private:
  const problem::Recipe& recipe_of(int node) const { return problem_.nodes[node].recipe; }
  bool is_open(const Shaped::Read& read) const { return read.node >= 0 && levels_[read.node]; }
  bool is_member(int node) const { return node >= 0 && problem_.notes[node].cell == number_; }
  int steps_axis() const { return static_cast<int>(cell_.domain->rank()) - 1; }

  bool is_own_result(int node) const {
    return problem::is_result(recipe_of(node).kind) &&
           problem_.read_of(node, 0).node == cell_.recurrence;
  }

  bool is_own_state(int node) const {
    return recipe_of(node).kind == Kind::State &&
           recipe_of(node).dim == recipe_of(cell_.recurrence).dim;
  }

  // For each node of the body, whether it can fault or is computed from one that can.
  List<uint8_t> risks() const {
    List<uint8_t> is_risky(cell_.recurrence);
    for (int node = 0; node < cell_.recurrence; ++node) {
      if (!is_member(node)) continue;
      is_risky[node] = fault_sites(problem_, node) > 0;
      problem_.for_each_read(node, [&](const Shaped::Read& read) {
        if (read.node >= 0) is_risky[node] |= is_risky[read.node];
      });
    }
    return is_risky;
  }

  // The whole body is the cell's. Only what its results need is computed, and what can fault: a
  // fault goes with all results, whichever are asked for.
  void add_results_and_body() {
    List<int> needed;
    List<uint8_t> is_needed(problem_.size());
    const auto need = [&](const Shaped::Read& read) {
      if (is_open(read) && !std::exchange(is_needed[read.node], 1)) needed.push_back(read.node);
    };
    is_needed[cell_.recurrence] = 1;
    for (int node = problem_.size(); node-- > 0;) {
      if (is_own_result(node)) {
        problem_.notes[node].cell = number_;
        is_needed[node] = 1;
        need(collected_by(problem_, node));
      }
      if (!is_member(node)) continue;
      problem_.for_each_read(node, [&](const Shaped::Read& read) {
        if (is_open(read)) problem_.notes[read.node].cell = number_;
      });
    }
    problem_.for_each_read(cell_.recurrence, [&, is_risky = risks()](const Shaped::Read& read) {
      if (read.node >= 0 && is_risky[read.node]) need(read);
    });
    while (!needed.empty()) {
      const int node = needed.back();
      needed.pop_back();
      problem_.for_each_read(node, need);
      if (is_own_state(node)) need(next_of(problem_, cell_.recurrence, node));
    }
    for (int node = 0; node < problem_.size(); ++node)
      if (is_needed[node]) cell_.members.push_back({node});
  }

  // A variable has no address that an index could name.
  bool can_inline(int node) const {
    switch (recipe_of(node).kind) {
      case Kind::Lookup: return !is_open(problem_.read_of(node, 0));
      case Kind::Contract:
        return recipe_of(node).order == problem::ProductOrder::Serial &&
               terms_of(problem_, node) <= problem::kTermsOfAChain;
      case Kind::Recurrence: return node == cell_.recurrence;
      case Kind::Scatter:
      case Kind::Procedure: return false;
      default: return true;
    }
  }

  // A view that goes from real parts to imaginary ones has no point in its base.
  bool reads_both_parts(int node) const {
    bool found = false;
    problem_.for_each_read(node, [&](const Shaped::Read& read) {
      if (!is_member(read.node) || read.dtype == recipe_of(read.node).dtype) return;
      for (const int64_t d : read.layout->innermost_first)
        found |= read.layout->strides[d] % 2 != 0;
    });
    return found;
  }

  // Counts the member's terms and faults, and returns whether a kernel has room for them.
  bool fits(const Cell::Member& member) {
    const Shaped::Node& node = problem_.nodes[member.node];
    if (reads_both_parts(member.node)) return false;
    if (node.recipe.kind == Kind::Recurrence) return true;
    double copies = 1, terms = node.step_count;
    for (const int64_t d : node.layout->innermost_first)
      if (member.axes[d] < 0) copies *= node.layout->sizes[d].roughly();
    if (node.recipe.kind == Kind::Reduce || node.recipe.kind == Kind::Contract)
      terms =
          (terms + 1) * terms_of(problem_, member.node).roughly() /
          (problem_.notes[member.node].steps_dim < 0 ? 1 : cell_.domain->sizes.back().roughly());
    terms_ += copies * terms;
    faults_ += fault_sites(problem_, member.node);
    return faults_ <= kernel::kMaxFaults &&
           terms_ <=
               (steps_axis() > 0 ? tuning::kMostTermsOfAStep : tuning::kMostTermsOfAScalarStep);
  }

  // The cell must run after all that its followers read, and before any other reader of its own.
  void add_followers() {
    for (const Cell::Member& member : cell_.members)
      is_after_[member.node] = recipe_of(member.node).kind == Kind::Last;
    List<int> followers;
    for (int node = cell_.recurrence + 1; node < problem_.size(); ++node) {
      bool reads_cell = false;
      problem_.for_each_read(node,
                             [&](const Shaped::Read& read) { reads_cell |= is_member(read.node); });
      if (!reads_cell || is_member(node)) continue;
      std::optional<Cell::Member> follower = as_follower(node);
      if (!follower || !fits(*follower)) {
        problem_.notes[node].steps_dim = -1;
        break;
      }
      problem_.notes[node].cell = number_;
      cell_.members.insert(std::ranges::lower_bound(cell_.members, node, {}, &Cell::Member::node),
                           std::move(*follower));
      followers.push_back(node);
    }
    while (!followers.empty() && steps_axis() == 0 && !is_worth_scalars(followers)) {
      problem_.notes[followers.back()] = {};
      std::erase_if(cell_.members, [&](const auto& own) { return own.node == followers.back(); });
      followers.pop_back();
    }
    if (!followers.empty()) cell_.place = followers.back();
  }

  // A single sequence has no lanes, while a kernel after it would have. So only a copy is worth
  // taking in, or a few ops that end in a reduction.
  bool is_worth_scalars(const List<int>& followers) const {
    double instructions = 0;
    for (const int node : followers)
      for (const problem::BareStep& step : problem_.steps_of(node))
        if (step.code.arity > 0 && !is_after_[node])
          instructions += loops::instructions_of(step.code);
    return instructions <= (is_after_[followers.back()] ? tuning::kWorthKeeping : 0);
  }

  std::optional<Cell::Member> as_follower(int node) {
    const Kind kind = recipe_of(node).kind;
    if ((kind != Kind::Map && kind != Kind::Reduce) || levels_[node] ||
        problem_.notes[node].cell >= 0)
      return std::nullopt;
    Cell::Member member{node, IntList::filled(problem_.nodes[node].layout->rank(), -1)};
    uint64_t unrolled = 0;
    bool follows = true, reads_during = false, reads_after = false;
    problem_.for_each_read(node, [&](const Shaped::Read& read) {
      if (!is_member(read.node)) return;
      (is_after_[read.node] ? reads_after : reads_during) = true;
      follows &= take_axes(member, read, unrolled);
    });
    loops::for_each_axis(unrolled, [&](int dim) { follows &= member.axes[dim] < 0; });
    for (const int64_t axis : member.axes)
      follows &= axis < 0 || std::ranges::count(member.axes, axis) == 1;
    const bool reduces_steps = problem_.notes[node].steps_dim >= 0;
    is_after_[node] = reads_after || reduces_steps;
    follows = follows && reads_during != reads_after &&
              (!reduces_steps || can_reduce_steps(node)) &&
              (problem_.nodes[node].role != Role::Destination || can_write(member));
    return follows ? std::optional(std::move(member)) : std::nullopt;
  }

  // Returns false if the read does not follow each axis of its base.
  bool take_axes(Cell::Member& member, const Shaped::Read& read, uint64_t& unrolled) {
    const IntList& axes =
        std::ranges::lower_bound(cell_.members, read.node, {}, &Cell::Member::node)->axes;
    const auto steps_dim = static_cast<int>(std::ranges::find(axes, steps_axis()) - axes.begin());
    Alignment alignment = alignment_of(problem_, member.node, read, steps_dim);
    if (alignment.reduced_from >= 0) {
      problem_.notes[member.node].steps_dim = static_cast<int16_t>(alignment.reduced_from);
      alignment.mixed &= ~loops::axis_bit(steps_dim);
    }
    bool follows = true;
    unrolled |= alignment.crossing;
    loops::for_each_axis(alignment.mixed, [&](int dim) { follows &= axes[dim] < 0; });
    for (const auto [own, base] : alignment.pairs) {
      if (axes[base] < 0) unrolled |= loops::axis_bit(own);
      const int64_t before = std::exchange(member.axes[own], axes[base]);
      follows &= before < 0 || before == axes[base];
    }
    return follows;
  }

  // All such reductions share their loops. Terms reach lanes through scratch, which a vector loop
  // around the steps leaves no room for.
  bool can_reduce_steps(int node) {
    const problem::Recipe& recipe = recipe_of(node);
    const int64_t dim = problem_.notes[node].steps_dim;
    const std::vector<Phase> phases = phases_of(*problem_.read_of(node, 0).layout, recipe.dims);
    const Phase& own = *std::ranges::find_if(
        phases, [&](const Phase& phase) { return std::ranges::count(phase.dims, dim) > 0; });
    if (own.dims.size() > 1) return false;
    if (!problem::order_matters(recipe.dtype, recipe.combine)) return true;
    if (recipe_of(cell_.recurrence).reverse ||
        (own.order == problem::Order::Lanes && steps_axis() > 0))
      return false;
    if (!runs_) runs_ = own;
    return runs_->order == own.order && runs_->run == own.run && runs_->chunk == own.chunk;
  }

  // Each sequence must have elements of its own, which no other reads after they are written.
  bool can_write(const Cell::Member& member) const {
    return std::ranges::count(problem_.nodes, Role::Destination, &Shaped::Node::role) == 1 &&
           std::ranges::count_if(member.axes, [&](int64_t axis) {
             return axis >= 0 && axis < steps_axis();
           }) == steps_axis();
  }

  // A State is then a copy of its first value, which the steps write over.
  void prepare_replay() {
    cell_.domain = nullptr;
    std::erase_if(cell_.members, [&](const Cell::Member& own) { return is_own_state(own.node); });
    for (int i = 0; i < state_count(recipe_of(cell_.recurrence)); ++i) {
      const int state = problem_.read_of(cell_.recurrence, 2 * i).node;
      problem_.nodes[state].recipe = {.kind = Kind::Map, .dtype = recipe_of(state).dtype};
      problem_.notes[state].cell = -1;
    }
  }

  Shaped& problem_;
  const std::span<const uint64_t> levels_;
  const int16_t number_;
  Cell& cell_;
  List<uint8_t> is_after_;     // for each member, whether it is computed after the last step
  std::optional<Phase> runs_;  // of the ordered reductions over the steps
  double terms_ = 0;
  int faults_ = 0;
};

}  // namespace

// The later of two recurrences has the first choice of followers.
void find_cells(Shaped& problem) {
  const List<uint64_t> levels = open_levels(problem);
  for (int node = problem.size(); node-- > 0;)
    if (problem.nodes[node].recipe.kind == Kind::Recurrence && std::has_single_bit(levels[node]))
      CellFinder(problem, levels, node).run();
}

}  // namespace sinter::fuse
