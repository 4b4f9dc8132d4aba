#include "jit/generator.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>

#include "jit/llvm/operators.hpp"
#include "jit/loops/chunk_shape.hpp"
#include "jit/loops/chunks.hpp"
#include "jit/loops/software_pipeline.hpp"
#include "jit/loops/store_policy.hpp"
#include "jit/memory/accesses.hpp"
#include "jit/memory/prefetcher.hpp"
#include "jit/rules/rules.hpp"
#include "jit/vector/accumulator.hpp"
#include "jit/vector/functions.hpp"
#include "jit/vector/primitives.hpp"
#include "jit/vector/scatter.hpp"
#include "kernel/passes/optimize.hpp"

namespace sinter::jit {
namespace {

using kernel::Call;

class Generator {
 public:
  Generator(const kernel::OptimizedProgram& optimized, Target target, llvm::Module& module)
      : program_(optimized.program),
        emitter_(module, target),
        values_(program_.code.size()),
        operands_(emitter_, program_, optimized.local_lengths),
        accesses_(emitter_, program_, operands_, values_),
        prefetcher_(emitter_, program_, operands_),
        faults_(emitter_.variable(integer(emitter_, 0))) {}

  void run() {
    emit_range(0, program_.size());
    if (needs_fence_)
      when(call_hints(emitter_, kernel::kBypassCache) != 0, Odds::Rare,
           [&] { emitter_.fence_streams(); });
    emitter_.finish(emitter_.read(faults_));
  }

 private:
  const Instruction& at(Id id) const { return program_.code[id]; }
  Value value(Id id) const { return id == kNone ? Value{} : values_[id]; }

  void emit_range(Id first, Id end) {
    std::fill(values_.begin() + first, values_.begin() + end, Value{});
    for (Id id = first; id < end; ++id) {
      const Instruction& in = at(id);
      if (is_loop(in)) {
        accesses_.flush();
        if (in.prim == Prim::Loop)
          emit_loop(id);
        else
          emit_vector_loop(id);
        id = program_.end_of(id);
      } else {
        if (!values_[id]) values_[id] = emit(id);
        accesses_.note(id);
      }
    }
  }

  Value emit(Id id) {
    const Instruction& in = at(id);
    if (const Value replaced = replacements_.emit(emitter_, id)) return replaced;
    const auto index = static_cast<int64_t>(in.immediate);
    switch (in.prim) {
      case Prim::Constant: return emitter_.constant(in.type, in.immediate);
      case Prim::Scalar: return scalar(in.type, index);
      case Prim::Extent: return call_entry(emitter_, offsetof(Call, extents), in.slot);
      case Prim::Load: accesses_.load(id); return shaped(in, values_[id]);
      case Prim::Store: accesses_.store(id); return {};
      case Prim::Position: return shaped(in, operands_.position(in.slot));
      case Prim::Fault: emit_fault(in); return {};
      case Prim::Accumulate: return emit_accumulate(id);
      case Prim::Total: return accumulators_.at(in.a).result();
      case Prim::Variable: variables_[id] = emitter_.variable(shaped(in, value(in.a))); return {};
      case Prim::Read: return emitter_.read(variables_.at(in.a));
      case Prim::Assign: emitter_.write(variables_.at(in.a), shaped(in, value(in.b))); return {};
      case Prim::Scatter: scatter(accesses_, in, value(in.b)); return {};
      case Prim::Call:
        return shaped(in, call_function(static_cast<kernel::Function>(in.immediate), value(in.a),
                                        value(in.b)));
      default: return compute(in.prim, in.type, value(in.a), value(in.b), value(in.c));
    }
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

  void emit_fault(const Instruction& in) {
    const Value condition =
        in.varying ? both(shaped(in, value(in.a)), emitter_.chunk.active) : value(in.a);
    if (emitter_.chunk.retry) return retry_if(emitter_.any(condition));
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

  void emit_body(Id loop, const Value& index, Id first, Id end) {
    values_[loop] = index;
    emit_range(first, end);
    accesses_.flush();
  }

  void emit_trip(Id loop, const Value& index, Id first, Id end) {
    operands_.enter_loop(loop, index);
    emit_body(loop, index, first, end);
    prefetcher_.prefetch_next_strip(loop, values_);
    operands_.leave_loop();
  }

  void emit_loop(Id loop) {
    const Instruction& in = at(loop);
    if (const std::optional<kernel::Stages> stages = find_stages(program_, loop))
      return emit_software_pipeline(program_, loop, *stages, values_,
                                    std::bind_front(&Generator::emit_trip, this, loop));
    for (const Id id : program_.held_by(loop, Prim::Accumulate)) {
      const Shape shape = at(id).varying ? emitter_.chunk.shape : Shape{};
      accumulators_.insert_or_assign(id, Accumulator::per_lane(emitter_, at(id), shape));
    }
    // A retry would throw away all of the loop's iterations, and might repeat its stores.
    emitter_.chunk.retry = nullptr;
    const Id end = program_.end_of(loop);
    if (program_.holder_of(loop) == kNone && in.c == kNone)
      return operands_.for_each_row(value(in.b),
                                    [&](const Value& row) { emit_body(loop, row, loop + 1, end); });
    const Value increment = in.c == kNone ? integer(emitter_, 1) : value(in.c);
    count_up(value(in.a), value(in.b), increment,
             [&](const Value& index) { emit_trip(loop, index, loop + 1, end); });
  }

  // Leaves the chunk's stores waiting.
  void emit_chunk(Id loop, const Value& first_lane) {
    const Id end = program_.end_of(loop);
    const auto uses_counter = [&](const Instruction& in) { return uses(in, loop); };
    if (std::any_of(&at(loop + 1), &at(end), uses_counter))
      values_[loop] = lane_numbers(emitter_, Type::I64, emitter_.chunk.shape) + first_lane;
    emit_range(loop + 1, end);
    for (const Id id : program_.held_by(loop, Prim::Accumulate))
      accumulators_.at(id).add(value(at(id).a));
  }

  void emit_main_chunk(Id loop, const Value& first_lane, StorePolicy& stores) {
    operands_.enter_loop(loop, first_lane);
    prefetcher_.prefetch(loop, values_);
    emit_chunk(loop, first_lane);
    const auto through_cache = [&] {
      stores.prefetch();
      accesses_.flush();
    };
    if (stores.can_bypass()) {
      const auto can_bypass = [&](const Instruction& in) { return stores.can_bypass(in); };
      when(
          stores.bypasses(), Odds::Even, [&] { accesses_.write_waiting(can_bypass); },
          through_cache);
      needs_fence_ = true;
    } else {
      through_cache();
    }
    operands_.leave_loop();
  }

  void emit_narrow_chunk(Id loop, const Value& first_lane) {
    operands_.enter_loop(loop, first_lane);
    prefetcher_.prefetch_narrowly(loop, values_);
    emit_chunk(loop, first_lane);
    accesses_.flush();
    operands_.leave_loop();
  }

  void emit_vector_loop(Id loop) {
    const Shape shape = choose_chunk_shape(program_, loop, emitter_.target);
    for (const Id id : program_.held_by(loop, Prim::Accumulate))
      accumulators_.insert_or_assign(id, Accumulator::across_lanes(emitter_, at(id), shape));
    StorePolicy stores(emitter_, program_, loop, shape, operands_, values_);
    replacements_ = apply_rules({emitter_, program_, loop, operands_, values_});
    const Value begin = value(at(loop).a), end = value(at(loop).b);
    const auto prepare = [&] {
      const Value aligned = begin + stores.prepare(begin, end - begin);
      return select(replacements_.emit_assumptions(emitter_), aligned, end);
    };
    emit_chunks({shape, begin, end, prepare,
                 [&](const Value& first_lane) { emit_main_chunk(loop, first_lane, stores); },
                 [&](const Value& first_lane) { emit_narrow_chunk(loop, first_lane); }});
    replacements_ = {};
  }

  const IndexedProgram program_;
  Emitter emitter_;
  std::vector<Value> values_;
  Operands operands_;
  Accesses accesses_;
  Prefetcher prefetcher_;
  std::map<Id, Accumulator> accumulators_;
  std::map<Id, Variable> variables_;
  Variable faults_;
  Replacements replacements_;  // of the VectorLoop that is being written
  bool needs_fence_ = false;
};

}  // namespace

void generate(const Program& program, Target target, llvm::Module& module) {
  Generator(kernel::optimize(program), target, module).run();
}

}  // namespace sinter::jit
