#include "loops/transcript.hpp"

#include "kernel/arithmetic.hpp"
#include "loops/term_writer.hpp"

namespace sinter::loops {
namespace {

using Does = Statement::Does;
using kernel::Type;
using kernel::Value;
using ops::Element;

class Transcriber {
 public:
  Transcriber(const Tree& tree, SweepWriter& writer)
      : tree_(tree),
        flow_(tree.nest.flow),
        writer_(writer),
        builder_(writer.builder()),
        zero_(builder_.bits(Type::I64, 0)),
        values_(flow_.size()),
        ranges_(flow_.extents.size()),
        counters_(flow_.extents.size()),
        slots_(tree.buffers.size()),
        variables_(tree.nest.steps < 0 ? 0 : flow_.size()) {}

  void write_loop(const Loop& loop) {
    const Range before = ranges_[loop.axis];
    const int depth = open(loop, range_of(loop));
    for (const Statement& statement : loop.body) write(statement);
    close(loop, depth);
    ranges_[loop.axis] = before;
  }

 private:
  struct Range {
    Value begin, end;
  };

  Value extent(int axis) { return builder_.extent(writer_.slot_of(axis)); }

  // What the loops around have left of the axis.
  Range range_of(int axis) {
    return ranges_[axis].end ? ranges_[axis] : Range{zero_, extent(axis)};
  }

  Range range_of(const Loop& loop) {
    if (loop.replay >= 0) return {zero_, length_of(tree_.buffers[loop.replay])};
    if (loop.chunk < 0) return range_of(loop.axis);
    const Term& reduction = flow_[loop.chunk];
    const Value begin = builder_.position(writer_.position(reduction.index));
    return {begin, min(begin + writer_.size(reduction.chunk), extent(loop.axis))};
  }

  // Returns the number of the program's loops that it takes.
  int open(const Loop& loop, Range range) {
    const int slot = writer_.slot_of(loop.axis);
    Value& counter = counters_[loop.axis];
    switch (loop.kind) {
      case Loop::Kind::Serial:
        counter = builder_.begin_loop(slot, range.begin, range.end);
        return 1;
      case Loop::Kind::Vector:
        builder_.begin_vector_loop(slot, range.begin, range.end, tree_.schedule.few_lanes);
        return 1;
      case Loop::Kind::Folded: return open_folded(loop.axis);
      case Loop::Kind::Strips: break;
    }
    const Value step = writer_.size(loop.step);
    const int axis = loop.axis == tree_.schedule.row ? slot : kernel::kNoAxis;
    const Value begin = builder_.begin_loop(axis, range.begin, range.end, step);
    ranges_[loop.axis] = {begin, min(begin + step, range.end)};
    return 1;
  }

  // Term k belongs to accumulator k % 32, and the accumulators are folded by the highest bit of
  // their number first. So there is a loop for each bit, the lowest outermost. Those that a short
  // row does not need make one trip, and go around the others.
  int open_folded(int axis) {
    constexpr int kBits = std::countr_zero(unsigned{kernel::kAccumulators});
    int64_t last_step = 1;
    while (last_step < kernel::kAccumulators && 2 * last_step < flow_.extents[axis]) last_step *= 2;
    Value first = zero_;
    for (int bit = 0; bit < kBits; ++bit) {
      const int64_t step = last_step >> (kBits - bit);
      const Value end = min(first + writer_.size(step + 1), extent(axis));
      first = builder_.begin_loop(kernel::kNoAxis, first, end,
                                  writer_.size(std::max<int64_t>(step, 1)));
    }
    builder_.begin_loop(writer_.slot_of(axis), first, extent(axis), writer_.size(last_step));
    return kBits + 1;
  }

  // The total of a run takes the reduction's own dtype, which may be wider than that of its terms.
  void close(const Loop& loop, int depth) {
    const auto for_each_total = [&](auto change) {
      for (const auto& [does, subject, buffer] : loop.body) {
        if (does != Does::Combine && does != Does::Collect) continue;
        for (Value* part : {&values_[subject].re, &values_[subject].im})
          if (*part) *part = change(flow_[subject], *part);
      }
    };
    for (int left = depth; left-- > 0;) {
      builder_.end_loop();
      for_each_total([&](const Term& term, Value accumulator) {
        const Value total = builder_.total(accumulator);
        return left > 0 ? builder_.accumulate(term.combine, total)
                        : convert(total, ops::computed_type(term.dtype));
      });
    }
  }

  void write(const Statement& statement) {
    const auto [does, subject, buffer] = statement;
    switch (does) {
      case Does::Loop: return write_loop(tree_.loops[subject]);
      case Does::Keep: return keep(values_[subject], buffer);
      case Does::Store: return store(subject);
      case Does::Compute: values_[subject] = compute(subject); return;
      case Does::Start: return start(subject);
      case Does::Pass: return pass(flow_[subject]);
      case Does::Recall: values_[subject] = recall(buffer); return;
      case Does::Combine:
        return take_in(subject, buffer < 0 ? values_[flow_[subject].operands[0]] : recall(buffer));
      case Does::Collect: return take_in(subject, values_[subject]);
    }
  }

  Element compute(int id) {
    const Term& term = flow_[id];
    if (term.is != Term::Is::Carry && term.is != Term::Is::Last)
      return write_term(writer_, flow_, id, values_);
    const auto [re, im] = variables_[term.is == Term::Is::Last ? term.operands[1] : id];
    return {builder_.read(re), im ? builder_.read(im) : Value{}};
  }

  void start(int carry) {
    const auto [re, im] = values_[flow_[carry].operands[0]];
    variables_[carry] = {builder_.variable(re), im ? builder_.variable(im) : Value{}};
  }

  void pass(const Term& last) {
    const Element next = values_[last.operands[0]], variable = variables_[last.operands[1]];
    builder_.assign(variable.re, next.re);
    if (next.im) builder_.assign(variable.im, next.im);
  }

  void take_in(int reduction, Element term) {
    values_[reduction] = accumulate(builder_, flow_[reduction].combine, term);
  }

  void store(int place) {
    const Output& output = tree_.nest.outputs[place];
    const auto [re, im] = values_[output.term];
    const Value offset = computed_offset(writer_, output.index, im ? 2 : 1, values_);
    for (int part = 0; part <= static_cast<bool>(im); ++part) {
      const SweepWriter::Place to = writer_.output(place, part);
      const Value stored = ops::encode(part ? im : re, flow_[output.term].dtype);
      if (output.scatter)
        builder_.scatter(to.slot, *output.scatter, stored, offset);
      else
        builder_.store(to.slot, stored, to.channel);
    }
    if (tree_.nest.can_stop_early())
      builder_.fault(flow_[output.term].combine == kernel::Combine::Max ? re : ~re, zero_, 0);
  }

  Value length_of(const Buffer& buffer) {
    const auto [begin, end] = range_of(buffer.axes[0]);
    Value length = end - begin;
    for (size_t i = 1; i < buffer.axes.size(); ++i) length = length * extent(buffer.axes[i]);
    return length;
  }

  // The operand of a run moves along its last axis only, and this is the rest of the way.
  Value offset_in(const Buffer& buffer) {
    if (buffer.holds != Buffer::Holds::Run) return {};
    const List<int>& axes = buffer.axes;
    const Value first = range_of(axes[0]).begin;
    if (axes.size() == 1) return -first;
    Value offset = counters_[axes[0]] - first;
    for (size_t i = 1; i + 1 < axes.size(); ++i)
      offset = offset * extent(axes[i]) + counters_[axes[i]];
    return offset * extent(axes.back());
  }

  void keep(Element x, int buffer) {
    const Value offset = offset_in(tree_.buffers[buffer]);
    for (const Value& part : {x.re, x.im}) {
      if (!part) continue;
      slots_[buffer].push_back(writer_.buffer(tree_.buffers[buffer]));
      builder_.store(slots_[buffer].back(), part, 0, offset);
    }
  }

  Element recall(int buffer) {
    const List<int>& slots = slots_[buffer];
    return {builder_.load(slots[0]), slots.size() > 1 ? builder_.load(slots[1]) : Value{}};
  }

  const Tree& tree_;
  const Dataflow& flow_;
  SweepWriter& writer_;
  kernel::Builder& builder_;
  const Value zero_;
  List<Element> values_;
  List<Range> ranges_;       // of each axis that strips have narrowed
  List<Value> counters_;     // of each axis with a serial loop
  List<List<int>> slots_;    // the operands of each buffer, one for each part of its elements
  List<Element> variables_;  // of each Carry
};

}  // namespace

void transcribe(const Tree& tree, SweepWriter& writer) {
  Transcriber(tree, writer).write_loop(tree.loops[0]);
}

}  // namespace sinter::loops
