#include "generator.hpp"

#include <algorithm>
#include <cstddef>
#include <map>

#include "accumulator.hpp"
#include "control.hpp"
#include "division.hpp"
#include "functions.hpp"
#include "loop_plan.hpp"
#include "operands.hpp"
#include "operators.hpp"
#include "primitives.hpp"
#include "streaming.hpp"

namespace sinter::jit {
namespace {

using kernel::Call;

class Generator {
 public:
  Generator(const Program& program, Target target, llvm::Module& module)
      : program_(program),
        emitter_(module, target),
        operands_(emitter_, program, static_cast<int>(program.operands.size()), 0),
        values_(program.code.size()),
        faults_(emitter_.variable(integer(emitter_, 0))) {}

  void run() {
    emit_range(0, static_cast<Id>(program_.code.size()));
    if (needs_fence_) {
      const Value hints = call_field(emitter_, offsetof(Call, hints));
      when((hints & kernel::kStreaming) != 0, Odds::Rare, [&] { emitter_.fence_streams(); });
    }
    emitter_.finish(emitter_.read(faults_));
  }

 private:
  // Stores to one group of channels. They wait so that they can be written together, and so that
  // the chunk can still be retried.
  struct PendingStore {
    Id first;
    std::vector<Value> channels;
  };

  const Instruction& at(Id id) const { return program_.code[id]; }
  Value value(Id id) const { return id == kNone ? Value{} : values_[id]; }

  void emit_range(Id first, Id end) {
    std::fill(values_.begin() + first, values_.begin() + end, Value{});
    for (Id id = first; id < end; ++id) {
      const Instruction& in = at(id);
      if (in.prim == Prim::Load || is_loop(in)) flush_stores();
      if (is_loop(in)) {
        in.prim == Prim::Loop ? emit_loop(id) : emit_vector_loop(id);
        id = end_of(program_, id);
      } else if (!values_[id]) {
        values_[id] = emit(id);
      }
    }
  }

  Value emit(Id id) {
    const Instruction& in = at(id);
    const auto index = static_cast<int64_t>(in.immediate);
    switch (in.prim) {
      case Prim::Constant: return emitter_.constant(in.type, in.immediate);
      case Prim::Scalar: return scalar(in.type, index);
      case Prim::Extent: return call_entry(emitter_, offsetof(Call, extents), in.slot);
      case Prim::Load: return emit_load(id);
      case Prim::Store: queue_store(id); return {};
      case Prim::Position: return shaped(in, operands_.position(in.slot));
      case Prim::Fault: emit_fault(in); return {};
      case Prim::Accumulate: return emit_accumulate(id);
      case Prim::Total: return accumulators_.at(in.a).result();
      case Prim::Call:
        return shaped(in, call_function(static_cast<kernel::Function>(in.immediate), value(in.a),
                                        value(in.b)));
      default: break;
    }
    if (in.prim == Prim::Div && is_float(in.type) && spares_divider_ && in.varying &&
        !at(in.b).varying)
      return divide_by_reciprocal(value(in.a), value(in.b));
    return compute(in.prim, in.type, value(in.a), value(in.b), value(in.c));
  }

  // What the program calls varying is held in vectors, even if it happens to be the same in all.
  Value shaped(const Instruction& in, const Value& value) {
    return in.varying ? emitter_.broadcast(value, emitter_.chunk.shape) : value;
  }

  // Every target is little-endian, so a scalar's low bits come first.
  Value scalar(Type type, int64_t index) {
    const Value address =
        call_field(emitter_, offsetof(Call, scalars)) + integer(emitter_, 8 * index);
    const Value bits = emitter_.load(stored_type(type), {}, address);
    return type == Type::Bool ? (bits & 1) != 0 : bits;
  }

  bool in_same_group(const Instruction& a, const Instruction& b) const {
    const kernel::Stride stride = operands_.lane_stride(a.slot);
    return a.prim == b.prim && a.slot == b.slot && a.a == b.a &&
           first_channel(a, stride) == first_channel(b, stride);
  }

  int channel_in_group(const Instruction& in) const {
    return static_cast<int>(static_cast<int64_t>(in.immediate) -
                            first_channel(in, operands_.lane_stride(in.slot)));
  }

  Place group_place(const Instruction& in) {
    return operands_.place(in.slot, first_channel(in, operands_.lane_stride(in.slot)), value(in.a));
  }

  Value emit_load(Id id) {
    const Instruction& in = at(id);
    const Value offset = value(in.a);
    if (channel_count(operands_.lane_stride(in.slot)) > 1 && in.b == kNone && !offset.varying())
      return emit_interleaved_load(id);
    const Place place = operands_.place(in.slot, static_cast<int64_t>(in.immediate),
                                        offset.varying() ? Value{} : offset);
    return shaped(in, load(place, offset.varying() ? offset : Value{}, value(in.b)));
  }

  // Also reads the other channels that are loaded before the next Store or loop boundary.
  Value emit_interleaved_load(Id id) {
    std::vector<Id> group;
    unsigned wanted = 0;
    for (Id next = id;
         at(next).prim != Prim::Store && at(next).prim != Prim::End && !is_loop(at(next)); ++next) {
      if (!in_same_group(at(id), at(next)) || at(next).b != kNone) continue;
      group.push_back(next);
      wanted |= 1U << channel_in_group(at(next));
    }
    const std::vector<Value> channels = load_channels(group_place(at(id)), wanted);
    for (const Id member : group) values_[member] = channels[channel_in_group(at(member))];
    return values_[id];
  }

  void queue_store(Id id) {
    const Instruction& in = at(id);
    auto group = std::ranges::find_if(
        stores_, [&](const PendingStore& store) { return in_same_group(in, at(store.first)); });
    if (group == stores_.end())
      group = stores_.insert(
          group, {id, std::vector<Value>(channel_count(operands_.lane_stride(in.slot)))});
    group->channels[channel_in_group(in)] = value(in.b);
  }

  void write_stores(const Streaming* bypassing) {
    for (const auto& [first, channels] : stores_) {
      const bool past_cache = bypassing && bypassing->can_bypass(at(first)) &&
                              std::ranges::all_of(channels, &Value::operator bool);
      store_channels(group_place(at(first)), channels, past_cache);
      needs_fence_ |= past_cache;
    }
  }

  void flush_stores() {
    if (stores_.empty()) return;
    write_stores(nullptr);
    stores_.clear();
    emitter_.chunk.retry = nullptr;
  }

  void emit_fault(const Instruction& in) {
    const Value condition =
        in.varying ? both(shaped(in, value(in.a)), emitter_.chunk.active) : value(in.a);
    when(emitter_.any(condition), Odds::Rare, [&] {
      const auto bit = static_cast<int>(in.immediate);
      const Value entry = call_field(emitter_, offsetof(Call, fault_values)) + 8 * bit;
      emitter_.write(faults_,
                     emitter_.read(faults_) | emitter_.constant(Type::I64, uint64_t{1} << bit));
      if (!at(in.b).varying) return emitter_.store(value(in.b), entry);
      for_each_lane(emitter_, {condition, value(in.b)},
                    [&](const Value&, std::span<const Value> x) {
                      when(x[0], Odds::Even, [&] { emitter_.store(x[1], entry); });
                    });
    });
  }

  // What a VectorLoop accumulates waits for the chunk's end, like its stores.
  Value emit_accumulate(Id id) {
    Accumulator& accumulator = accumulators_.at(id);
    if (accumulator.is_across_lanes()) return {};
    accumulator.add(value(at(id).a));
    return accumulator.result();
  }

  std::vector<Id> accumulates_of(Id loop) const {
    std::vector<Id> found;
    for (Id id = loop + 1; at(id).prim != Prim::End; ++id) {
      if (at(id).prim == Prim::Accumulate) found.push_back(id);
      if (is_loop(at(id))) id = end_of(program_, id);
    }
    return found;
  }

  void emit_loop(Id loop) {
    const Instruction& in = at(loop);
    for (const Id id : accumulates_of(loop)) {
      const Shape shape = at(id).varying ? emitter_.chunk.shape : Shape{};
      accumulators_.insert_or_assign(id, Accumulator::per_lane(emitter_, at(id), shape));
    }
    // A retry would throw away all of the loop's iterations, and might repeat its stores.
    emitter_.chunk.retry = nullptr;
    const Value step = in.c == kNone ? integer(emitter_, 1) : value(in.c);
    count_up(value(in.a), value(in.b), step, [&](const Value& index) {
      values_[loop] = index;
      operands_.enter_loop(in, index);
      emit_range(loop + 1, end_of(program_, loop));
      flush_stores();
      operands_.leave_loop();
    });
  }

  void emit_chunk(Id loop, const Value& position, const Chunk& chunk, Streaming* streaming) {
    emitter_.chunk = chunk;
    operands_.enter_loop(at(loop), position);
    const Id end = end_of(program_, loop);
    const auto uses_counter = [&](const Instruction& in) {
      return in.a == loop || in.b == loop || in.c == loop;
    };
    if (std::any_of(&at(loop + 1), &at(end), uses_counter))
      values_[loop] = lane_numbers(emitter_, Type::I64, chunk.shape) + position;
    emit_range(loop + 1, end);
    for (const Id id : accumulates_of(loop)) accumulators_.at(id).add(value(at(id).a));
    if (streaming) finish_streaming(*streaming);
    flush_stores();
    operands_.leave_loop();
    emitter_.chunk = {};
  }

  void finish_streaming(Streaming& streaming) {
    if (streaming.can_prefetch())
      when(streaming.is_on(), Odds::Even, [&] { streaming.prefetch(); });
    if (!streaming.can_bypass()) return;
    when(
        streaming.bypasses(), Odds::Even, [&] { write_stores(&streaming); },
        [&] { write_stores(nullptr); });
    stores_.clear();
  }

  // The body is written twice. The main loop takes whole chunks of several vectors. The narrow
  // loop takes one vector or less at a time, up to `stop`: the lanes before an aligned address,
  // those left at the end, and any chunk in which the main loop meets a rare case.
  void emit_vector_loop(Id loop) {
    const LoopPlan plan = plan_loop(program_, loop, emitter_.target);
    const Value begin = value(at(loop).a), end = value(at(loop).b);
    const int chunk_size = plan.shape.elements();
    for (const Id id : accumulates_of(loop))
      accumulators_.insert_or_assign(id, Accumulator::across_lanes(emitter_, at(id), plan.shape));
    Streaming streaming(emitter_, program_, loop, plan.shape, operands_, values_);
    const Variable position = emitter_.variable(begin), stop = emitter_.variable(end);
    const Value last_chunk = end - chunk_size;
    when(begin <= last_chunk, Odds::Even,
         [&] { emitter_.write(stop, begin + streaming.prepare(begin, end - begin)); });

    Block dispatch = emitter_.new_block("dispatch"), narrow = emitter_.new_block("narrow");
    Block main = emitter_.new_block("main"), retry = emitter_.new_block("retry");
    Block next = emitter_.new_block("next"), done = emitter_.new_block("done");
    emitter_.jump(dispatch);
    emitter_.enter(dispatch);
    emitter_.branch(emitter_.read(position) < emitter_.read(stop), narrow, main);

    emitter_.enter(main);
    const Value chunk_start = emitter_.read(position);
    spares_divider_ = plan.spares_divider;
    emit_chunk(loop, chunk_start, {plan.shape, {}, {}, retry}, &streaming);
    spares_divider_ = false;
    const Value chunk_end = chunk_start + chunk_size;
    emitter_.write(position, chunk_end);
    emitter_.branch(chunk_end <= last_chunk, main, next, Odds::Usual);

    emitter_.enter(retry);
    emitter_.write(stop, emitter_.read(position) + chunk_size);
    emitter_.jump(dispatch);

    emitter_.enter(narrow);
    const Shape one_vector{plan.shape.lanes, 1};
    const Value start = emitter_.read(position), limit = emitter_.read(stop);
    const Value size = min(limit - start, one_vector.lanes);
    emit_chunk(loop, start, {one_vector, size, first_lanes(size, one_vector)}, nullptr);
    emitter_.write(position, start + size);
    emitter_.branch(start + size < limit, narrow, next);

    emitter_.enter(next);
    const Value reached = emitter_.read(position);
    emitter_.write(stop, select(reached <= last_chunk, reached, end));
    emitter_.branch(reached < end, dispatch, done);
    emitter_.enter(done);
  }

  const Program& program_;
  Emitter emitter_;
  Operands operands_;
  std::vector<Value> values_;
  std::map<Id, Accumulator> accumulators_;
  std::vector<PendingStore> stores_;
  Variable faults_;
  bool spares_divider_ = false;
  bool needs_fence_ = false;
};

}  // namespace

void generate(const Program& program, Target target, llvm::Module& module) {
  Generator(program, target, module).run();
}

}  // namespace sinter::jit
