#include "plan/emit.hpp"

#include <algorithm>
#include <set>

#include "kernel/arithmetic.hpp"
#include "plan/term_writer.hpp"

namespace sinter::plan {
namespace {

using kernel::Type;
using kernel::Value;
using ops::Element;
using Is = Term::Is;
using Stage = Term::Stage;
using Terms = std::vector<int>;
using Elements = std::vector<Element>;

// A longer row is out of the cache before it is read back.
constexpr int64_t kMaxKeptRow = 1 << 20, kMaxKeptRowOfEachLane = 256;
// Combining the chunks' totals again for each row is negligible if the row is this much longer.
constexpr double kRowPerChunk = 16;

class Emitter {
 public:
  Emitter(const Group& group, const Nest& nest, const Schedule& schedule, PassWriter& writer)
      : group_(group),
        nest_(nest),
        flow_(nest.flow),
        schedule_(schedule),
        writer_(writer),
        builder_(writer.builder()),
        zero_(builder_.bits(Type::I64, 0)),
        values_(flow_.size()),
        kept_(flow_.size()) {
    for (const Output& output : nest.outputs) results_.push_back(output.term);
  }

  void run() {
    for (const int axis : schedule_.outer) loops_.push_back({axis, {}, false});
    open(schedule_.row, false, zero_, extent(schedule_.row));
    reduce_what_is_ready(results_);
    for (const int axis : schedule_.inner) {
      open(axis, axis == schedule_.vector, zero_, extent(axis));
      reduce_what_is_ready(results_);
    }
    // An output may be the memory of an input, so every load comes before the first store.
    for (const int term : results_) value_of(term);
    for (const Output& output : nest_.outputs) store(output);
    for (size_t i = 0; i <= schedule_.inner.size(); ++i) close();
  }

 private:
  struct OpenLoop {
    int axis;
    Value counter;
    bool vector;
  };
  struct Range {
    Value begin, end, step;
  };
  // A row of values in scratch, valid while the loop that `scope` counts is open.
  struct KeptRow {
    int slot = -1;
    Value scope;
  };

  Value extent(int axis) { return builder_.extent(writer_.slot_of(axis)); }

  void open(int axis, bool vector, Value begin, Value end, Value step = {}) {
    const int slot = writer_.slot_of(axis);
    loops_.push_back({axis,
                      vector ? builder_.begin_vector_loop(slot, begin, end)
                             : builder_.begin_loop(slot, begin, end, step),
                      vector});
  }

  void close() {
    builder_.end_loop();
    loops_.pop_back();
  }

  Axes open_axes() const {
    Axes axes = 0;
    for (const OpenLoop& loop : loops_) axes |= axis_bit(loop.axis);
    return axes;
  }

  bool in_vector_loop() const { return std::ranges::any_of(loops_, &OpenLoop::vector); }

  bool has_value(int term) const {
    const auto [re, im] = values_[term];
    return re && builder_.in_scope(re) && (!im || builder_.in_scope(im));
  }

  bool is_kept(int term) const { return kept_[term].scope && builder_.in_scope(kept_[term].scope); }

  Element value_of(int term) {
    if (has_value(term)) return values_[term];
    if (is_kept(term)) return values_[term] = {builder_.load(kept_[term].slot), {}};
    refuse_costly_broadcast(term);
    return values_[term] =
               write_term(writer_, flow_, term, [this](int operand) { return value_of(operand); });
  }

  // How often the open loops would compute each value of the term.
  double repeats_of(int term) const {
    Axes idle = open_axes() & ~flow_.axes_of(term);
    // Each chunk takes another stretch of the axis that it is a chunk of.
    if (nest_.chunk_axis >= 0 && flow_.axes_of(term) & axis_bit(flow_[results_[0]].axis))
      idle &= ~axis_bit(nest_.chunk_axis);
    return flow_.volume(idle);
  }

  // What is hoisted out of the innermost loop is cheap enough however often it is repeated.
  void refuse_costly_broadcast(int term) const {
    const int node = flow_.node_of(term);
    const Axes innermost = axis_bit(loops_.back().axis), axes = flow_.axes_of(term);
    if (node < 0 || !(axes & innermost) || !group_.is_worth_storing(node, 2)) return;
    // Storing a large node for the sake of a small slice of it would cost more than the repeats.
    const auto stored = static_cast<double>(group_.problem.nodes[node].layout->numel);
    if (stored < repeats_of(term) * flow_.volume(axes) && repeats_of(term) > 1 &&
        flow_.cost_along(term, innermost) > kCostOfStoring)
      throw MustStore{node, Reason::Broadcast};
  }

  void store(const Output& output) {
    const auto [re, im] = value_of(output.term);
    for (int part = 0; part <= static_cast<bool>(im); ++part) {
      const auto [slot, channel] = writer_.output(output, part);
      builder_.store(slot, ops::encode(part ? im : re, flow_[output.term].dtype), channel);
    }
  }

  // The terms that `roots` still need computed, each after its operands, up to those that `stops`.
  template <class Stops>
  Terms missing(const Terms& roots, Stops stops) const {
    return flow_.needed_by(
        roots, [&](int term) { return !has_value(term) && !is_kept(term) && !stops(term); });
  }

  Terms missing_reductions(const Terms& roots) const {
    Terms found = missing(roots, [](int) { return false; });
    std::erase_if(found, [&](int term) { return flow_[term].is != Is::Reduce; });
    return found;
  }

  Terms operands_of(const Terms& reductions) const {
    Terms operands;
    for (const int reduction : reductions) operands.push_back(flow_[reduction].operands[0]);
    return operands;
  }

  // Computes the reductions under `roots` that depend only on the loops that are open.
  void reduce_what_is_ready(const Terms& roots) {
    const auto is_ready = [&](int term) { return !(flow_.axes_of(term) & ~open_axes()); };
    for (;;) {
      Terms siblings;
      for (const int reduction : missing_reductions(roots))
        if (is_ready(reduction) &&
            std::ranges::none_of(missing_reductions(operands_of({reduction})), is_ready) &&
            std::ranges::all_of(siblings,
                                [&](int sibling) { return can_share_loops(sibling, reduction); }))
          siblings.push_back(reduction);
      if (siblings.empty()) return;
      for (const int reduction : siblings) refuse_repeated(reduction);
      reduce(siblings);
    }
  }

  bool can_share_loops(int first, int second) const {
    const Term &a = flow_[first], &b = flow_[second];
    const bool same_runs =
        !has_runs(first) || !has_runs(second) || (a.run == b.run && a.chunk == b.chunk);
    return a.axis == b.axis && a.order == b.order && a.stage == b.stage && same_runs;
  }

  bool has_runs(int reduction) const {
    return is_ordered(flow_, reduction) && flow_[reduction].stage != Stage::Finish;
  }

  void refuse_repeated(int reduction) const {
    const Term& term = flow_[reduction];
    const bool repeated = repeats_of(reduction) > 1;
    const bool negligible =
        term.stage == Stage::Finish &&
        (nest_.chunk_axis >= 0 || flow_.volume(nest_.parallel & ~open_axes()) >=
                                      kRowPerChunk * static_cast<double>(flow_.extents[term.axis]));
    const bool needs_lanes = term.order == Order::Lanes && is_ordered(flow_, reduction);
    // Storing cannot spare the repeats of a reduction that is itself its kernel's only result.
    const int node = flow_.node_of(reduction);
    const bool unavoidable =
        term.stage == Stage::Whole && group_.has(node) && group_.facts[node].alone;
    if ((repeated && !negligible && !unavoidable) || (needs_lanes && in_vector_loop()))
      throw MustStore{node, Reason::LoopOrder};
  }

  // Lays out the loops of reduction_order.hpp.
  void reduce(const Terms& siblings) {
    const Term& model = flow_[siblings[0]];
    const Value scope = loops_.back().counter;
    Value begin = zero_, end = extent(model.axis);
    if (model.stage == Stage::Chunk) {
      begin = builder_.position(writer_.position(model.index));
      end = min(begin + writer_.size(model.chunk), end);
    }
    const auto ordered = std::ranges::find_if(siblings, [&](int r) { return has_runs(r); });
    const int64_t run = ordered == siblings.end() ? 0 : flow_[*ordered].run;
    std::vector<int64_t> steps;
    if (run > 0 && flow_[*ordered].chunk > 0) {
      if (model.stage == Stage::Whole) steps.push_back(flow_[*ordered].chunk);
      steps.push_back(run);
    }
    for (const int64_t step : steps) {
      const Value length = writer_.size(step);
      begin = builder_.begin_loop(kernel::kNoAxis, begin, end, length);
      end = min(begin + length, end);
    }
    Elements totals = model.order == Order::Tree
                          ? reduce_as_tree(siblings, scope)
                          : reduce_run(siblings, {begin, end, {}}, run, scope);
    for (size_t i = 0; i < siblings.size(); ++i)
      if (has_runs(siblings[i])) totals[i] = widened(totals[i]);
    for (size_t i = 0; i < steps.size(); ++i) totals = end_with_totals(siblings, totals);
    for (size_t i = 0; i < siblings.size(); ++i) values_[siblings[i]] = totals[i];
  }

  // Term k belongs to accumulator k % 32, and the accumulators are folded by the highest bit of
  // their number first. So there is a loop for each bit, the lowest outermost. Those that a short
  // row does not need make one trip, and go around the others.
  Elements reduce_as_tree(const Terms& siblings, Value scope) {
    constexpr int kBits = std::countr_zero(unsigned{kernel::kAccumulators});
    const int axis = flow_[siblings[0]].axis;
    const auto half = static_cast<int64_t>(std::bit_ceil(uint64_t(flow_.extents[axis])) / 2);
    const int64_t last_step = std::min<int64_t>(half, kernel::kAccumulators);
    Value first = zero_;
    for (int bit = 0; bit < kBits; ++bit) {
      const int64_t step = last_step >> (kBits - bit);
      const Value end = min(first + writer_.size(step + 1), extent(axis));
      first = builder_.begin_loop(kernel::kNoAxis, first, end,
                                  writer_.size(std::max<int64_t>(step, 1)));
    }
    Elements totals =
        reduce_run(siblings, {first, extent(axis), writer_.size(last_step)}, 0, scope);
    for (int bit = 0; bit < kBits; ++bit) totals = end_with_totals(siblings, totals);
    return totals;
  }

  static Element widened(Element x) {
    return {convert(x.re, Type::F64), x.im ? convert(x.im, Type::F64) : Value{}};
  }

  // Accumulates `terms` in the innermost loop of the builder, and ends it.
  Elements end_with_totals(const Terms& siblings, Elements terms) {
    for (size_t i = 0; i < terms.size(); ++i)
      terms[i] = accumulate(builder_, flow_[siblings[i]].combine, terms[i]);
    builder_.end_loop();
    for (Element& x : terms) x = {builder_.total(x.re), x.im ? builder_.total(x.im) : Value{}};
    return terms;
  }

  Elements reduce_run(const Terms& siblings, Range range, int64_t run, Value scope) {
    const auto [begin, end, step] = range;
    const int axis = flow_[siblings[0]].axis;
    const Terms operands = operands_of(siblings);
    const bool lanes = flow_[siblings[0]].order == Order::Lanes && !in_vector_loop();
    const bool lanes_inside = std::ranges::any_of(
        missing_reductions(operands), [&](int r) { return flow_[r].order == Order::Lanes; });
    const bool in_tile = schedule_.keeps_tiles && loops_.back().axis == schedule_.vector &&
                         flow_.extents[axis] <= kMaxKeptRowOfEachLane;
    const Terms to_keep = (lanes || in_tile) && flow_[siblings[0]].stage == Stage::Whole
                              ? worth_keeping(siblings)
                              : Terms{};

    open(axis, lanes && !lanes_inside, begin, end, step);
    reduce_what_is_ready(operands);
    Elements terms;
    for (const int operand : operands) terms.push_back(value_of(operand));
    for (const int term : to_keep) {
      const Value value = value_of(term).re;
      kept_[term] = {in_tile ? writer_.scratch_tile(value.type(), axis)
                             : writer_.scratch(value.type(), axis, flow_.extents[axis]),
                     scope};
      builder_.store(kept_[term].slot, value);
    }
    if (lanes && lanes_inside && run > 0) restart_in_lanes(axis, terms, begin, end, run);
    loops_.pop_back();
    return end_with_totals(siblings, terms);
  }

  // Terms that each took a vector loop to compute go through scratch to reach one of their own.
  void restart_in_lanes(int axis, Elements& terms, Value begin, Value end, int64_t run) {
    std::vector<std::pair<Value*, int>> parked;
    for (Element& term : terms)
      for (Value* part : {&term.re, &term.im}) {
        if (!*part) continue;
        parked.emplace_back(part, writer_.scratch(part->type(), axis, run));
        builder_.store(parked.back().second, *part, 0, -begin);
      }
    close();
    open(axis, true, begin, end);
    for (const auto& [part, slot] : parked) *part = builder_.load(slot, 0, -begin);
  }

  // The costly terms that the loop of `siblings` computes and that a later loop would compute
  // again.
  Terms worth_keeping(const Terms& siblings) const {
    const Axes axis = axis_bit(flow_[siblings[0]].axis);
    if (flow_.volume(axis) > kMaxKeptRow) return {};
    const Terms here = missing(operands_of(siblings), [&](int term) {
      return flow_.axes_of(term) & ~(open_axes() | axis);
    });
    std::set<int> found;
    missing(results_, [&](int term) {
      if (std::ranges::find(siblings, term) != siblings.end()) return true;
      if (!(flow_.axes_of(term) & axis) || is_complex(flow_[term].dtype) ||
          std::ranges::find(here, term) == here.end())
        return false;
      if (flow_.cost_along(term, axis) > kCostOfStoring) found.insert(term);
      return true;
    });
    return {found.begin(), found.end()};
  }

  const Group& group_;
  const Nest& nest_;
  const Dataflow& flow_;
  const Schedule& schedule_;
  PassWriter& writer_;
  kernel::Builder& builder_;
  const Value zero_;
  Terms results_;
  std::vector<OpenLoop> loops_;
  Elements values_;
  std::vector<KeptRow> kept_;
};

}  // namespace

void emit(const Group& group, const Nest& nest, const Schedule& schedule, PassWriter& writer) {
  Emitter(group, nest, schedule, writer).run();
}

}  // namespace sinter::plan
