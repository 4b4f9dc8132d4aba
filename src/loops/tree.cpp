#include "loops/tree.hpp"

#include "loops/cost.hpp"
#include "support/check.hpp"
#include "support/tuning.hpp"

namespace sinter::loops {
namespace {

using Does = Statement::Does;
using Is = Term::Is;
using Kind = Loop::Kind;
using Terms = List<int>;

// It calls itself once for each loop that a reduction stands in, and never for a term.
class TreeBuilder {
 public:
  explicit TreeBuilder(Tree& tree)
      : tree_(tree),
        nest_(tree.nest),
        flow_(tree.nest.flow),
        schedule_(tree.schedule),
        places_(flow_.size()),
        stored_(nest_.outputs.size()) {
    for (const int axis : schedule_.outer) open_axes_ |= axis_bit(axis);
  }

  void run() {
    const bool has_strips = schedule_.strip > 0;
    if (has_strips)
      open({Kind::Strips, schedule_.row, schedule_.strip});
    else
      enter_level(schedule_.row);
    for (const int axis : schedule_.inner) enter_level(axis);
    if (has_strips) enter_level(schedule_.row);
    if (nest_.steps >= 0) recur();
    while (!path_.empty()) close();
  }

 private:
  // The loops in which a term is at hand, and in which its buffer is valid.
  struct Place {
    int loop = -1;
    int buffer = -1, buffer_loop = -1;
  };
  struct OpenLoop {
    int loop;
    Axes axes_before;
  };

  Loop& current() { return tree_.loops[path_.back().loop]; }
  bool is_open(int loop) const { return loop >= 0 && depths_[loop] >= 0; }
  bool is_at_hand(int term) const { return is_open(places_[term].loop); }
  bool is_kept(int term) const { return is_open(places_[term].buffer_loop); }
  void add(Does does, int subject, int buffer = -1) {
    current().body.push_back({does, subject, buffer});
  }

  void open(Loop loop) {
    const bool counts = loop.kind != Kind::Strips;
    SINTER_ASSERT(!has(open_axes_, loop.axis));
    depths_.push_back(static_cast<int>(path_.size()));
    path_.push_back({static_cast<int>(tree_.loops.size()), open_axes_});
    if (counts) open_axes_ |= axis_bit(loop.axis);
    tree_.loops.push_back(std::move(loop));
  }

  // A loop joins its parent only now, after all that was hoisted out of it.
  void close() {
    const auto [loop, axes_before] = path_.back();
    path_.pop_back();
    open_axes_ = axes_before;
    depths_[loop] = -1;
    if (!path_.empty()) add(Does::Loop, loop);
  }

  void enter_level(int axis) {
    open({axis == schedule_.vector ? Kind::Vector : Kind::Serial, axis});
    if (nest_.steps >= 0) return;
    reduce_what_is_ready(unstored_terms());
    store([&](const Output& output) {
      return output.host < 0 && includes(open_axes_, nest_.axes_of(output));
    });
  }

  // The steps have one set of loops, which all reductions share.
  void recur() {
    Terms lasts, needed;
    for (const int term : nest_.in_each_step) {
      const bool is_last = flow_[term].is == Is::Last;
      needed.push_back(is_last ? flow_[term].operands[0] : term);
      if (!is_last) continue;
      const int carry = flow_[term].operands[1];
      compute({flow_[carry].operands[0]});
      add(Does::Start, carry);
      lasts.push_back(term);
    }
    const Terms reductions = nest_.reductions(), operands = operands_of(reductions);
    needed.insert(needed.end(), operands.begin(), operands.end());

    const size_t depth = path_.size();
    const Term* model = model_of(reductions);
    const Size run = model ? open_runs(*model) : 0;
    open({Kind::Serial, nest_.steps});
    compute(needed);
    store([&](const Output& output) { return has(nest_.axes_of(output), nest_.steps); });
    for (const int last : lasts) add(Does::Pass, last);
    combine(reductions, run, model && model->traversal == Traversal::Lanes);
    close_runs(reductions, depth);

    for (const int last : lasts) place({Does::Compute, last}, static_cast<int>(depth) - 1);
    store([](const Output&) { return true; });
  }

  Terms unstored_terms() const {
    Terms terms;
    for (size_t i = 0; i < stored_.size(); ++i)
      if (!stored_[i]) terms.push_back(nest_.outputs[i].term);
    return terms;
  }

  // An output may be the memory of an input, so every load comes before the first store.
  template <class Chosen>
  void store(Chosen is_chosen) {
    List<int> outputs;
    Terms terms;
    for (int i = 0; i < std::ssize(stored_); ++i) {
      if (stored_[i] || !is_chosen(nest_.outputs[i])) continue;
      stored_[i] = 1;
      outputs.push_back(i);
      terms.push_back(nest_.outputs[i].term);
    }
    if (!terms.empty()) compute(terms);
    for (const int output : outputs) add(Does::Store, output);
  }

  // The terms that `roots` still need computed, each after its operands.
  Terms missing(const Terms& roots) const {
    return flow_.needed_by(roots, [&](int term) { return !is_at_hand(term) && !is_kept(term); });
  }

  // The outermost place in the path at which all of `axes` are open.
  int depth_for(Axes axes) const {
    size_t depth = path_.size() - 1;
    while (depth > 0 && includes(path_[depth].axes_before, axes)) --depth;
    return static_cast<int>(depth);
  }

  void place(Statement statement, int least_depth) {
    const int term = statement.subject;
    SINTER_ASSERT(includes(open_axes_, flow_.axes_of(term)));
    places_[term].loop = path_[std::max(least_depth, depth_for(flow_.axes_of(term)))].loop;
    tree_.loops[places_[term].loop].body.push_back(statement);
  }

  // The depth of the loop that has the term, which is recalled if it is only kept.
  int fetch(int term) {
    const Place& own = places_[term];
    if (!is_at_hand(term)) place({Does::Recall, term, own.buffer}, depths_[own.buffer_loop]);
    return depths_[own.loop];
  }

  void compute(const Terms& roots) {
    for (const int term : missing(roots)) {
      SINTER_ASSERT(flow_[term].is != Is::Reduce);
      int depth = 0;
      flow_.for_each_operand(term, [&](int operand) { depth = std::max(depth, fetch(operand)); });
      place({Does::Compute, term}, depth);
    }
    for (const int root : roots) fetch(root);
  }

  Terms operands_of(const Terms& reductions) const {
    Terms operands;
    for (const int reduction : reductions) operands.push_back(flow_[reduction].operands[0]);
    return operands;
  }

  // The reductions under `roots` that depend only on the open loops, each with the number of such
  // reductions that must run one after another up to it.
  List<std::pair<int, int>> ready_in_waves(const Terms& roots) const {
    List<std::pair<int, int>> ready;
    List<int> waves(flow_.size());
    for (const int term : missing(roots)) {
      flow_.for_each_operand(
          term, [&](int operand) { waves[term] = std::max(waves[term], waves[operand]); });
      if (flow_[term].is == Is::Reduce && includes(open_axes_, flow_.axes_of(term)))
        ready.emplace_back(++waves[term], term);
    }
    std::ranges::sort(ready);
    return ready;
  }

  void reduce_what_is_ready(const Terms& roots) {
    const List<std::pair<int, int>> ready = ready_in_waves(roots);
    for (const auto& [wave, first] : ready) {
      if (is_at_hand(first)) continue;
      Terms siblings;
      for (const auto& [own_wave, term] : ready)
        if (own_wave == wave && !is_at_hand(term) &&
            std::ranges::all_of(siblings,
                                [&, other = term](int one) { return can_share_loops(one, other); }))
          siblings.push_back(term);
      reduce(siblings);
    }
  }

  bool has_runs(int reduction) const {
    return flow_[reduction].is_ordered() && flow_[reduction].run > 0;
  }

  bool can_share_loops(int first, int second) const {
    const Term &a = flow_[first], &b = flow_[second];
    const bool same_runs =
        !has_runs(first) || !has_runs(second) || (a.run == b.run && a.chunk == b.chunk);
    return a.over == b.over && a.traversal == b.traversal && a.index == b.index && same_runs;
  }

  // One that has runs, which the others then follow; or null.
  const Term* model_of(const Terms& siblings) const {
    const auto ordered = std::ranges::find_if(siblings, [&](int r) { return has_runs(r); });
    return ordered == siblings.end() ? nullptr : &flow_[*ordered];
  }

  // The loops over the chunks and runs of problem/sum_order.hpp. Returns the length of a run.
  Size open_runs(const Term& model) {
    if (model.chunk > 0) {
      if (!model.is_chunk()) open({Kind::Strips, model.over[0], model.chunk});
      open({Kind::Strips, model.over[0], model.run});
    }
    return model.run;
  }

  void close_runs(const Terms& siblings, size_t depth) {
    for (close(); path_.size() > depth; close())
      for (const int reduction : siblings) add(Does::Collect, reduction);
    for (const int reduction : siblings) places_[reduction].loop = path_.back().loop;
  }

  void reduce(const Terms& siblings) {
    const size_t depth = path_.size(), first_loop = tree_.loops.size();
    const Term* model = model_of(siblings);
    const Terms to_keep = worth_keeping(siblings);
    reduce_run(siblings, model ? open_runs(*model) : 0, to_keep, path_[depth - 1].loop);
    close_runs(siblings, depth);
    if (flow_[siblings[0]].is_chunk()) tree_.loops[first_loop].chunk = siblings[0];
  }

  Kind innermost_kind(const Term& model, const Terms& operands) const {
    if (model.traversal != Traversal::Lanes)
      return model.traversal == Traversal::Folded ? Kind::Folded : Kind::Serial;
    const bool has_lanes_inside = std::ranges::any_of(missing(operands), [&](int term) {
      return flow_[term].is == Is::Reduce && flow_[term].traversal == Traversal::Lanes &&
             has(flow_[term].scope, model.over.back());
    });
    return has_lanes_inside ? Kind::Serial : Kind::Vector;
  }

  // Leaves the loop open that combines the terms.
  void reduce_run(const Terms& siblings, Size run, const Terms& to_keep, int around) {
    const Term& model = flow_[siblings[0]];
    const Terms operands = operands_of(siblings);
    const Kind kind = innermost_kind(model, operands);
    for (const int axis : model.over) {
      open({axis == model.over.back() ? kind : Kind::Serial, axis});
      reduce_what_is_ready(operands);
    }
    compute(operands);
    store([&](const Output& output) { return std::ranges::count(siblings, output.host) > 0; });
    for (const int term : to_keep) keep(term, model, around);
    const bool reaches_lanes = kind == Kind::Vector && model.over.size() == 1;
    combine(siblings, run, model.traversal == Traversal::Lanes && !reaches_lanes);
  }

  void combine(const Terms& siblings, Size run, bool lacks_lanes) {
    if (lacks_lanes && run > 0) return replay_in_lanes(siblings, run);
    for (const int reduction : siblings) add(Does::Combine, reduction);
  }

  int add_buffer(Buffer::Holds holds, int term, const List<int>& axes, Size first_extent) {
    Size count = first_extent;
    for (size_t i = 1; i < axes.size(); ++i) count *= flow_.extents[axes[i]];
    tree_.buffers.push_back({holds, flow_[term].dtype, axes, count});
    const int buffer = static_cast<int>(tree_.buffers.size()) - 1;
    fetch(term);
    add(Does::Keep, term, buffer);
    return buffer;
  }

  void keep(int term, const Term& reduction, int around) {
    compute({term});
    const auto holds =
        reduction.traversal == Traversal::Lanes ? Buffer::Holds::Row : Buffer::Holds::Tile;
    places_[term].buffer =
        add_buffer(holds, term, reduction.over, flow_.extents[reduction.over[0]]);
    places_[term].buffer_loop = around;
  }

  // Terms that come in rows, or that each take a vector loop to compute, go through scratch to
  // reach the one vector loop that their order asks for.
  void replay_in_lanes(const Terms& siblings, Size run) {
    const List<int>& over = flow_[siblings[0]].over;
    List<int> buffers;
    for (const int operand : operands_of(siblings))
      buffers.push_back(add_buffer(Buffer::Holds::Run, operand, over, run));
    for (size_t i = 0; i < over.size(); ++i) close();
    open({.kind = Kind::Vector, .axis = over.back(), .replay = buffers[0]});
    for (size_t i = 0; i < siblings.size(); ++i) add(Does::Combine, siblings[i], buffers[i]);
  }

  bool has_room_to_keep(const Term& reduction) {
    const double length = flow_.volume(axes_in(reduction.over));
    if (reduction.is_chunk()) return false;
    if (reduction.traversal == Traversal::Lanes) return length <= tuning::kLongestKeptRow;
    return schedule_.has_tiles() && current().axis == schedule_.vector &&
           length <= tuning::kLongestKeptRowOfEachLane;
  }

  // The costly terms that the loops of `siblings` compute and that a later loop would compute
  // again.
  Terms worth_keeping(const Terms& siblings) {
    if (!has_room_to_keep(flow_[siblings[0]])) return {};
    const Axes row = axes_in(flow_[siblings[0]].over);
    const auto is_missing = [&](int term) { return !is_at_hand(term) && !is_kept(term); };
    List<uint8_t> here(flow_.size());
    for (const int term : flow_.needed_by(operands_of(siblings), [&](int id) {
           return is_missing(id) && includes(open_axes_ | row, flow_.axes_of(id));
         }))
      here[term] = includes(flow_.axes_of(term), row) && !is_complex(flow_[term].dtype);

    Terms later, found;
    for (size_t i = 0; i < stored_.size(); ++i)
      if (!stored_[i] && !std::ranges::count(siblings, nest_.outputs[i].host))
        later.push_back(nest_.outputs[i].term);
    flow_.needed_by(later, [&](int term) {
      if (here[term] && instructions_along(flow_, term, row) > tuning::kWorthKeeping)
        found.push_back(term);
      return !here[term] && is_missing(term) && !std::ranges::count(siblings, term);
    });
    std::ranges::sort(found);
    return found;
  }

  Tree& tree_;
  const Nest& nest_;
  const Dataflow& flow_;
  const Schedule& schedule_;
  List<Place> places_;
  List<uint8_t> stored_;
  List<OpenLoop> path_;
  List<int> depths_;  // of each loop in the path, and -1 once it has ended
  Axes open_axes_ = 0;
};

}  // namespace

Tree tree_of(Nest nest) {
  Schedule order = schedule(nest);
  Tree tree{std::move(nest), std::move(order)};
  TreeBuilder(tree).run();
  return tree;
}

}  // namespace sinter::loops
