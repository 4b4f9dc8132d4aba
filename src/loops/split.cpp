#include "loops/split.hpp"

#include <ranges>

#include "loops/cost.hpp"
#include "loops/merge.hpp"
#include "support/tuning.hpp"

namespace sinter::loops {
namespace {

using Is = Term::Is;

// Chunks take two more axes, and a schedule may add one.
constexpr size_t kMostAxesToSplit = kMaxAxes - 3;

bool contains(const List<int>& terms, int term) { return std::ranges::count(terms, term) > 0; }

List<int> in_order(Axes axes) {
  List<int> list;
  for_each_axis(axes, [&](int axis) { list.push_back(axis); });
  return list;
}

class Splitter {
 public:
  Splitter(Nest& nest, Scratch& scratch)
      : nest_(nest), flow_(nest.flow), scratch_(scratch), reductions_(nest.reductions()) {}

  // A reduction may have left the nest before its turn, under one that was split.
  std::vector<Nest> run() && {
    for (const int reduction : List<int>(reductions_)) {
      if (!contains(reductions_, reduction)) continue;
      const List<int> guests = outputs_within(reduction);
      if (!guests.empty() || has_heavy_terms(reduction)) move_terms(reduction, guests);
      if (wants_chunks(reduction))
        move_chunks(siblings_of(reduction));
      else if (holds_up_threads(reduction))
        move_whole({reduction});
    }
    return std::move(earlier_);
  }

 private:
  int operand_of(int reduction) const { return flow_[reduction].operands[0]; }
  Axes bound_by(int reduction) const { return axes_in(flow_[reduction].over); }
  double results_of(int reduction) const { return flow_.volume(flow_[reduction].scope); }

  List<int> reductions_under(int term) const {
    return flow_.reductions_in(flow_.needed_by({term}));
  }

  List<int> nested_in(int reduction) const {
    List<int> nested = reductions_under(operand_of(reduction));
    std::erase_if(nested, [&](int inner) { return !(flow_[inner].scope & bound_by(reduction)); });
    return nested;
  }

  bool are_dependent(int a, int b) const {
    return contains(reductions_under(operand_of(a)), b) ||
           contains(reductions_under(operand_of(b)), a);
  }

  double work_of(int reduction) const {
    return results_of(reduction) * flow_.volume(bound_by(reduction)) *
           (1 + instructions_along(flow_, operand_of(reduction), bound_by(reduction)));
  }

  // Whether the loop comes again in the nest, over data that it has brought into the cache.
  bool is_reused_row(int reduction) const {
    return nest_.parallel & bound_by(reduction) || std::ranges::any_of(reductions_, [&](int other) {
             return flow_[other].over == flow_[reduction].over && are_dependent(reduction, other);
           });
  }

  bool runs_along_rows(int reduction) const {
    const auto is_in_lanes = [&](int r) { return flow_[r].traversal == Traversal::Lanes; };
    return is_in_lanes(reduction) || std::ranges::any_of(nested_in(reduction), is_in_lanes);
  }

  bool has_few_results(int reduction) const {
    return results_of(reduction) <
           (runs_along_rows(reduction) ? tuning::kEnoughRows : tuning::kEnoughColumns);
  }

  bool wants_chunks(int reduction) const {
    const Term& term = flow_[reduction];
    if (term.chunk == 0 || flow_.extents[term.over[0]] <= term.chunk ||
        flow_.extents.size() > kMostAxesToSplit || !has_few_results(reduction))
      return false;
    if (!runs_along_rows(reduction) || !is_reused_row(reduction))
      return work_of(reduction) > tuning::kWorthSplitting;
    return results_of(reduction) == 1 && work_of(reduction) > tuning::kWorthSplittingAReusedRow;
  }

  // A chunk is sized for cheap terms. If each is a reduction itself, as in the mean of a loss for
  // each row, threads must share the terms. Terms that come in short rows also get the loops that
  // suit them best that way.
  bool has_heavy_terms(int reduction) const {
    const Term& term = flow_[reduction];
    const Axes around = term.scope | bound_by(reduction);
    if (term.traversal != Traversal::Lanes || nested_in(reduction).empty() ||
        flow_.axes_of(operand_of(reduction)) != around ||
        flow_.volume(around) > tuning::kMostTermsInScratch)
      return false;
    return term.over.size() > 1 || (results_of(reduction) < tuning::kEnoughRows &&
                                    work_of(reduction) > tuning::kWorthSplitting);
  }

  // The outputs with loops of their own that could run beside the reduction's terms, as the
  // gradient of a cross entropy can beside each row's loss.
  List<int> outputs_within(int reduction) const {
    const Axes around = flow_[reduction].scope | bound_by(reduction);
    const auto is_within = [&](int term) {
      return (flow_[term].is != Is::Reduce && flow_[term].is != Is::Anchor) ||
             includes(flow_[term].scope, around);
    };
    if (flow_.axes_of(operand_of(reduction)) != around) return {};
    const List<int> nested = nested_in(reduction);
    List<int> found;
    for (int i = 0; i < std::ssize(nest_.outputs) && !nested.empty(); ++i) {
      const Output& output = nest_.outputs[i];
      if (output.host >= 0 || output.is_destination || !includes(nest_.axes_of(output), around))
        continue;
      const List<int> terms = flow_.needed_by({output.term});
      const auto is_shared = [&](int inner) { return contains(terms, inner); };
      if (std::ranges::all_of(terms, is_within) && std::ranges::any_of(nested, is_shared))
        found.push_back(i);
    }
    return found;
  }

  // Threads share only the loops around a reduction. That is worth it for one that brings into the
  // cache what the loops after it go over.
  bool holds_up_threads(int reduction) const {
    const Axes scope = flow_[reduction].scope;
    if (flow_.volume(nest_.parallel) < tuning::kWorthThreads || !includes(nest_.parallel, scope) ||
        !has_few_results(reduction))
      return false;
    Axes covered = scope | bound_by(reduction);
    for (const int inner : nested_in(reduction)) covered |= bound_by(inner);
    return !includes(covered, nest_.parallel);
  }

  // `first` and the reductions that can share its loops.
  List<int> siblings_of(int first) const {
    List<int> siblings = {first};
    for (const int other : reductions_) {
      const Term &a = flow_[first], &b = flow_[other];
      if (other != first && a.over == b.over && a.chunk == b.chunk && a.scope == b.scope &&
          std::ranges::none_of(siblings, [&](int one) { return are_dependent(one, other); }))
        siblings.push_back(other);
    }
    return siblings;
  }

  // A dense place in scratch for a value at each index of `axes`, which are outermost first.
  Linear reserve(const List<int>& axes, DType dtype) {
    Linear place = Linear::fixed(scratch_.bytes / element_size(dtype));
    Size count = 1;
    for (const int axis : std::views::reverse(axes))
      place.add(Linear::of(axis), std::exchange(count, count * flow_.extents[axis]));
    scratch_.bytes += round_up(count * element_size(dtype), 64);
    return place;
  }

  Term load_of(DType dtype, Linear place) const {
    return {
        .is = Is::Load, .dtype = dtype, .argument = scratch_.argument, .index = std::move(place)};
  }

  // Moves the outputs for which `leaves` holds to `earlier`.
  template <class Leaves>
  void hand_over(Nest& earlier, Leaves leaves) {
    List<Output> staying;
    for (int i = 0; i < std::ssize(nest_.outputs); ++i)
      (leaves(i) ? earlier.outputs : staying).push_back(nest_.outputs[i]);
    nest_.outputs = std::move(staying);
  }

  // Adds a nest for `stores` and for the outputs `guests`. Hosts take their outputs along.
  void add_earlier(List<Output> stores, const List<int>& guests, int chunk_axis = -1) {
    Nest& earlier = earlier_.emplace_back(Nest{flow_, std::move(stores), 0, chunk_axis});
    hand_over(earlier, [&](int i) { return contains(guests, i); });
    const List<int> hosts = earlier.reductions();
    hand_over(earlier, [&](int i) { return contains(hosts, nest_.outputs[i].host); });
    earlier.update_parallel();
    nest_.update_parallel();
  }

  // Has `terms` computed by an earlier nest, for each index of `axes`.
  void move_to_scratch(const List<int>& terms, const List<int>& axes, const List<int>& guests) {
    List<Output> stores;
    for (const int term : terms)
      stores.push_back({term, scratch_.argument, reserve(axes, flow_[term].dtype)});
    add_earlier(stores, guests);
    for (const Output& store : stores)
      flow_.edit(store.term) = load_of(flow_[store.term].dtype, store.index);
    reductions_ = nest_.reductions();
  }

  // Moves `reductions`, which have one scope, and all that follows from them alone in that scope.
  void move_whole(const List<int>& reductions) {
    enum State : uint8_t { kStays, kCould, kMoves };
    const Axes scope = flow_[reductions[0]].scope;
    List<State> states(flow_.size());
    List<int> frontier, guests;
    const auto hand_on = [&](int term) {
      if (states[term] == kMoves && !contains(frontier, term)) frontier.push_back(term);
    };
    for (const int term : nest_.terms()) {
      State least = kCould, most = kCould;
      flow_.for_each_operand(term, [&](int operand) {
        least = std::min(least, states[operand]);
        most = std::max(most, states[operand]);
      });
      const bool fits = least != kStays && includes(scope, flow_.axes_of(term)) &&
                        flow_[term].over.empty() && flow_[term].is != Is::Within;
      states[term] = contains(reductions, term) ? kMoves : fits ? most : kStays;
      if (states[term] == kStays) flow_.for_each_operand(term, hand_on);
    }
    for (int i = 0; i < std::ssize(nest_.outputs); ++i) {
      const Output& output = nest_.outputs[i];
      if (states[output.term] == kMoves && nest_.axes_of(output) == scope &&
          scope != nest_.parallel && output.host < 0 && !output.is_destination)
        guests.push_back(i);
      else
        hand_on(output.term);
    }
    move_to_scratch(frontier, in_order(scope), guests);
  }

  // An earlier nest would compute these again, and the chunks each of them.
  void move_what_is_outside(int reduction) {
    for (;;) {
      const List<int> under = reductions_under(operand_of(reduction));
      const auto outside = std::find_if(under.rbegin(), under.rend(), [&](int inner) {
        return includes(flow_[reduction].scope, flow_[inner].scope);
      });
      if (outside == under.rend()) return;
      move_whole({*outside});
    }
  }

  // The outputs that the reduction hosts go along with its terms.
  void move_terms(int reduction, List<int> guests) {
    if (guests.empty()) move_what_is_outside(reduction);
    for (int i = 0; i < std::ssize(nest_.outputs); ++i) {
      if (nest_.outputs[i].host != reduction) continue;
      nest_.outputs[i].host = -1;
      guests.push_back(i);
    }
    List<int> axes = in_order(flow_[reduction].scope);
    axes.insert(axes.end(), flow_[reduction].over.begin(), flow_[reduction].over.end());
    move_to_scratch({operand_of(reduction)}, axes, guests);
    merge_axes(nest_);
  }

  void move_chunks(const List<int>& siblings) {
    for (const int reduction : siblings) move_what_is_outside(reduction);
    const Term model = flow_[siblings[0]];
    const Size chunks = ceil_div(flow_.extents[model.over[0]], model.chunk);
    const int chunk_axis = flow_.add_axis(chunks), total_axis = flow_.add_axis(chunks);
    List<int> axes = in_order(model.scope);
    axes.insert(axes.begin(), chunk_axis);

    List<Output> stores;
    for (const int reduction : siblings) {
      Term chunk = flow_[reduction];
      chunk.index = Linear::of(chunk_axis, model.chunk);
      Linear place = reserve(axes, chunk.dtype);
      stores.push_back({flow_.add(std::move(chunk)), scratch_.argument, std::move(place)});
      for (Output& output : nest_.outputs)
        if (output.host == reduction) output.host = stores.back().term;
    }
    add_earlier(stores, {}, chunk_axis);
    for (size_t i = 0; i < siblings.size(); ++i) {
      stores[i].index.replace(chunk_axis, Linear::of(total_axis));
      combine_totals(siblings[i], stores[i].index, total_axis);
    }
    reductions_ = nest_.reductions();
    if (model.scope != nest_.parallel && includes(nest_.parallel, model.scope))
      move_whole(siblings);
  }

  void combine_totals(int reduction, const Linear& place, int axis) {
    const int total = flow_.add(load_of(flow_[reduction].dtype, place));
    Term& term = flow_.edit(reduction);
    term.operands[0] = total;
    term.traversal = Traversal::Serial;
    term.over = {axis};
    term.run = term.chunk = 0;
  }

  Nest& nest_;
  Dataflow& flow_;
  Scratch& scratch_;
  List<int> reductions_;  // those that are still in the nest
  std::vector<Nest> earlier_;
};

}  // namespace

std::vector<Nest> split_reductions(Nest& nest, Scratch& scratch) {
  return Splitter(nest, scratch).run();
}

}  // namespace sinter::loops
