// Turns a program into commands.
#include <algorithm>
#include <map>
#include <utility>

#include "interpreter/code.hpp"
#include "interpreter/registers.hpp"
#include "interpreter/schedule.hpp"
#include "interpreter/tight_loop.hpp"
#include "support/check.hpp"
#include "support/tuning.hpp"

namespace sinter::interpreter {
namespace {

using namespace kernel;

bool commutes(Prim prim, Type type) {
  switch (prim) {
    case Prim::Add:
    case Prim::Mul:
    case Prim::And:
    case Prim::Or:
    case Prim::Xor:
    case Prim::Eq:
    case Prim::Ne: return true;
    case Prim::Min:
    case Prim::Max: return !is_float(type);
    default: return false;
  }
}

// Whether its loop is among Loops::function, which take their operands in any form.
bool is_function(Prim prim) {
  return prim == Prim::Fma || (prim >= Prim::FromHalf && prim <= Prim::Call);
}

class Lowering {
 public:
  Lowering(const Program& program, std::span<const uint8_t> varies_in_a_row, const Loops& loops,
           Code& code)
      : program_(program),
        varies_in_a_row_(varies_in_a_row),
        in_(program.code),
        loops_(loops),
        places_(schedule(program_)),
        code_(code),
        registers_(code),
        cells_(program.code.size()),
        controls_(program.code.size()) {}

  void run() {
    zero_ = registers_.new_cell(0);
    one_ = registers_.new_cell(1);
    code_.commands.reserve(2 * in_.size());
    lower_range(0, program_.size());
    emit({finish});
  }

 private:
  void lower_range(Id first, Id end) {
    for (Id id = first; id < end; id = program_.end_of(id) + 1) {
      now_ = id;
      if (places_[id].home == id && places_[id].host == id) lower(id);
    }
  }

  void lower(Id id) {
    if (places_[id].feeder != kNone) return lower_chain(id);
    const Instruction& in = in_[id];
    if (folded_loop_ != kNone) {
      if (in.prim == Prim::Read || in.prim == Prim::Assign) return;
      if (const Id state = state_of(program_, id); state != kNone) return lower_running(id, state);
    }
    switch (in.prim) {
      case Prim::Constant: cells_[id] = registers_.new_cell(in.immediate); break;
      case Prim::Scalar: return lower_scalar(id);
      case Prim::Extent: cells_[id] = code_.arguments.extents + in.slot; break;
      case Prim::Loop: return is_folded(in) ? lower_folded_loop(id) : lower_loop(id);
      case Prim::VectorLoop:
        return folded_loop_ == kNone ? lower_vector_loop(id) : lower_folded_lanes(id);
      case Prim::Load: return places_[id].guests[0] == kNone ? lower_load(id) : load_channels(id);
      case Prim::Store:
        return places_[id].guests[0] == kNone ? lower_store(id) : store_channels(id);
      case Prim::Position: return lower_position(id);
      case Prim::Fault: return lower_fault(in);
      case Prim::Accumulate: return lower_accumulate(id);
      case Prim::Total: return lower_total(id);
      case Prim::Variable: return emit_copy(id, fresh_result(id), in.a);
      case Prim::Read: return emit_copy(id, result(id), in.a);
      case Prim::Assign: return emit_copy(in.a, cells_[in.a], in.b);
      case Prim::Scatter: return lower_scatter(id);
      default: return lower_arithmetic(id);
    }
  }

  // Values.

  void emit(const Command& command) { code_.commands.push_back(command); }
  uint32_t next_command() const { return static_cast<uint32_t>(code_.commands.size()); }
  bool varies(Id id) const { return id != kNone && in_[id].varying; }
  int size(Id id) const { return size_of(in_[id].type); }
  Cell cell(Id id) const { return id == kNone ? zero_ : cells_[places_[id].home]; }
  Form form(Id a, Id b, Id c) const { return varies(a) | varies(b) << 1 | varies(c) << 2; }
  bool in_place(Id id) const { return !ragged_ && places_[id].memory != kNone; }

  // A place for the value that none of the current command's operands shares.
  Cell fresh_result(Id id) { return new_value(id, now_); }

  // A place for the value, which may be that of an operand that is read for the last time.
  Cell result(Id id) {
    if (in_[id].prim == Prim::Accumulate) return cells_[id];
    if (places_[id].variable != kNone) return cells_[id] = cells_[places_[id].variable];
    if (in_place(id)) return cells_[id] = address(places_[id].memory);
    return new_value(id, now_ + 1);
  }

  Cell new_value(Id id, Id from) {
    return cells_[id] = varies(id) ? registers_.take(size(id), from, places_[id].last_use)
                                   : registers_.new_cell();
  }

  void emit_splat(Cell out, Cell value, int element_size) {
    emit({loops_.move(Move::Splat, element_size), out, {value}});
  }

  // Gives `id`, whose cell is `out`, the contents of `from`.
  void emit_copy(Id id, Cell out, Id from) {
    if (out == cell(from)) return;
    if (varies(from))
      emit({loops_.move(Move::Copy, size(id)), out, {cell(from)}});
    else if (varies(id))
      emit_splat(out, cell(from), size(id));
    else
      emit({displace, out, {cell(from), zero_}});
  }

  // These two give a value in every lane, for the current command only.
  Cell splat(Cell value, int element_size) {
    const Cell copies = registers_.take(element_size, now_, now_);
    emit_splat(copies, value, element_size);
    return copies;
  }

  Cell lanes(Id id) { return id == kNone || varies(id) ? cell(id) : splat(cell(id), size(id)); }

  void lower_scalar(Id id) {
    const Cell bits = cells_[id] = code_.arguments.scalars + static_cast<Cell>(in_[id].immediate);
    if (in_[id].type == Type::Bool)
      emit({loops_.arithmetic(Prim::And, Type::Bool, Type::Bool, 0), result(id), {bits, one_}});
  }

  // Arithmetic.

  void lower_arithmetic(Id id) {
    const Instruction& in = in_[id];
    const Prim prim = in.prim;
    const Id c = in.c;
    Id a = in.a, b = in.b;
    if (is_function(prim))
      return emit({loops_.function(in), result(id), {cell(a), cell(b), cell(c)}, form(a, b, c)});

    const Type operand = in_[a].type;
    if (commutes(prim, operand) && !varies(a)) std::swap(a, b);
    Command command{
        loops_.arithmetic(prim, in.type, operand, form(a, b, c)), 0, {cell(a), cell(b), cell(c)}};
    if (!command.run) {
      const Form all = c == kNone ? 0b11 : 0b111;
      command = {loops_.arithmetic(prim, in.type, operand, all), 0, {lanes(a), lanes(b), lanes(c)}};
    }
    SINTER_ASSERT(command.run);
    command.out = result(id);
    emit(command);
  }

  void lower_chain(Id last) {
    const Cell out = result(last);
    const uint32_t head = next_command();
    emit({loops_.chain(in_[last].type), out});
    Id value = kNone;
    for (Id id = last; id != kNone; id = places_[id].feeder) {
      const Instruction& in = in_[id];
      value = places_[id].feeder != kNone ? places_[id].feeder : varies(in.a) ? in.a : in.b;
      const Link link = *link_of(in, value);
      Id operand = link == Link::Square ? kNone : value == in.a ? in.b : in.a;
      if (in.prim == Prim::Accumulate) operand = id;
      emit({.in = {cell(operand)}, .detail = link_code(link, varies(operand))});
    }
    std::reverse(code_.commands.begin() + head + 1, code_.commands.end());
    code_.commands[head].in[0] = cell(value);
    code_.commands[head].detail = next_command() - head - 1;
  }

  void lower_fault(const Instruction& in) {
    const auto bit = static_cast<uint32_t>(in.immediate);
    if (varies(in.a) || varies(in.b))
      emit({check_lanes, 0, {lanes(in.a), lanes(in.b)}, bit});
    else
      emit({check_one, 0, {cell(in.a), cell(in.b)}, bit});
  }

  // Accumulators.

  Cell identity(Id accumulator) {
    return registers_.new_cell(identity_of(combine_of(in_[accumulator]), in_[accumulator].type));
  }

  void emit_reduce(Reduce reduce, Id accumulator, Cell out, Cell from) {
    const Instruction& in = in_[accumulator];
    emit({loops_.reduce(reduce, combine_of(in), in.type), out, {from, identity(accumulator)}});
  }

  void reset_accumulators(Id loop) {
    for (Id id = loop + 1; id < program_.end_of(loop); ++id) {
      if (in_[id].prim != Prim::Accumulate || program_.holder_of(id) != loop) continue;
      if (in_[loop].prim == Prim::VectorLoop)
        emit_reduce(Reduce::Reset, id, cells_[id] = registers_.take_accumulators(), zero_);
      else if (varies(id))
        emit_splat(fresh_result(id), identity(id), size(id));
      else
        emit({displace, fresh_result(id), {identity(id), zero_}});
    }
  }

  // What an Accumulate or a Scatter does to two operands that vary if it does.
  Handler combination(const Instruction& in) const {
    const Form both = in.varying ? 0b11 : 0;
    if (is_float(in.type) && combine_of(in) >= Combine::Min)
      return loops_.extreme(combine_of(in), in.type, both);
    return loops_.arithmetic(primitive_of(combine_of(in)), in.type, in.type, both);
  }

  void lower_accumulate(Id id) {
    const Instruction& in = in_[id];
    if (in_[program_.holder_of(id)].prim != Prim::VectorLoop)
      return emit({combination(in), cells_[id], {cells_[id], cell(in.a)}});
    const Cell terms = lanes(in.a);
    if (folded_loop_ == kNone) return emit_reduce(Reduce::Accumulate, id, cells_[id], terms);
    cells_[id] = registers_.take(size(id), now_, places_[id].last_use);
    emit_reduce(Reduce::EachRow, id, cells_[id], terms);
  }

  void lower_total(Id id) {
    const Id accumulator = in_[id].a;
    if (folded_loop_ == kNone)
      emit_reduce(Reduce::Fold, accumulator, result(id), cells_[accumulator]);
    else
      emit({loops_.move(Move::Copy, size(id)), fresh_result(id), {cells_[accumulator]}});
  }

  void lower_running(Id id, Id state) {
    const Instruction& in = in_[id];
    const bool accumulates = id == state;
    const Combine how = accumulates            ? combine_of(in)
                        : in.prim == Prim::Add ? Combine::Sum
                                               : Combine::Product;
    const bool reads_first = !accumulates && in_[in.a].prim == Prim::Read && in.a > folded_loop_;
    const Cell terms = lanes(reads_first ? in.b : in.a);
    emit({loops_.reduce(Reduce::Running, how, in.type),
          accumulates ? registers_.take(size(id), now_, now_) : fresh_result(id),
          {terms, cells_[state], varies(state)}});
  }

  // Loops.

  LoopControl& control(Id loop) { return code_.controls[controls_[loop]]; }

  void enter(Id loop, Handler function) {
    const Instruction& in = in_[loop];
    if (folded_loop_ == kNone) reset_accumulators(loop);
    Id outer = program_.holder_of(loop);
    while (outer != kNone && in_[outer].slot != in.slot) outer = program_.holder_of(outer);
    const Cell shadowed = outer == kNone ? zero_ : control(outer).counter;
    controls_[loop] = static_cast<uint32_t>(code_.controls.size());
    code_.controls.push_back({.counter = cells_[loop] = registers_.new_cell(),
                              .begin = cell(in.a),
                              .end = cell(in.b),
                              .increment = in.c == kNone ? one_ : cell(in.c),
                              .shadowed = shadowed});
    emit({.run = function, .detail = controls_[loop]});
  }

  void lower_loop(Id loop) {
    enter(loop, enter_loop);
    const std::optional<TightLoop> tight = find_tight_loop(program_, places_, loop);
    const uint32_t head = tight ? emit_tight_loop(loop, *tight) : 0;
    control(loop).body = next_command();
    lower_range(loop + 1, program_.end_of(loop));
    emit({.run = repeat_loop, .detail = controls_[loop]});
    if (tight) code_.commands[head].out = next_command() - head;
  }

  // Returns the number of the handler's command.
  uint32_t emit_tight_loop(Id loop, const TightLoop& tight) {
    const uint16_t axis = in_[loop].slot;
    std::vector<Command> actions;
    for (auto [command, value, access] : tight.actions) {
      if (value != kNone)
        command = {nullptr, command.out, {cell(value), varies(value)}, command.detail};
      if (access != kNone) {
        const Cell step = axis == kNoAxis ? zero_ : stride(in_[access].slot, axis);
        command = {
            nullptr, command.out, {address(access), lane_stride(access), step}, command.detail};
      }
      actions.push_back(command);
    }
    const uint32_t head = next_command();
    const LoopControl& bounds = control(loop);
    emit({.run = loops_.tight_loop(tight.type),
          .in = {bounds.begin, bounds.end, bounds.increment, vector_loop_ != kNone},
          .detail = static_cast<uint32_t>(actions.size())});
    code_.commands.insert(code_.commands.end(), actions.begin(), actions.end());
    return head;
  }

  // Rows have gaps between them, so like a ragged block it uses no memory in place.
  void lower_folded_loop(Id loop) {
    const std::vector<Id> inner = program_.held_by(loop, Prim::VectorLoop);
    enter(loop, enter_folded_loop);
    code_.commands.back().in[0] = vector_loop_ != kNone;
    code_.commands.back().in[1] =
        inner.empty() ? one_ : code_.arguments.extents + in_[inner[0]].slot;
    const bool was_ragged = std::exchange(ragged_, true);
    folded_loop_ = loop;
    lower_folded_body(loop, one_, zero_);
    emit({.run = repeat_folded_loop, .detail = controls_[loop]});
    folded_loop_ = kNone;
    ragged_ = was_ragged;
    if (vector_loop_ == kNone) control(loop).block = registers_.lay_out(tuning::kMaxFoldedLanes);
  }

  void lower_folded_lanes(Id loop) {
    enter(loop, enter_folded_lanes);
    vector_loop_ = loop;
    lower_folded_body(loop, zero_, one_);
    vector_loop_ = kNone;
    emit({leave_folded_lanes});
  }

  // What varies outside `loop` is first spread over the block, with these strides. The loop's
  // counter has them the other way round.
  void lower_folded_body(Id loop, Cell lane_stride, Cell row_stride) {
    const Id end = program_.end_of(loop);
    std::map<Id, Cell> outside;
    for (const Instruction& in : in_.subspan(loop + 1, end - loop - 1))
      for (const Id used : {in.a, in.b, in.c}) {
        if (!varies(used) || in_[used].prim == Prim::Variable) continue;
        const Id home = places_[used].home;
        if (home >= loop || !outside.emplace(home, cells_[home]).second) continue;
        cells_[home] = registers_.take(size(home), loop, end);
        emit({loops_.move(Move::Load, size(home)),
              cells_[home],
              {outside[home], lane_stride, one_},
              row_stride});
      }
    control(loop).body = next_command();
    if (places_[loop].users > 0)
      emit({loops_.ramp, fresh_result(loop), {control(loop).counter, row_stride}, lane_stride});
    lower_range(loop + 1, end);
    for (const auto& [id, own] : outside) cells_[id] = own;
  }

  void lower_vector_loop(Id loop) {
    enter(loop, enter_vector_loop);
    vector_loop_ = loop;
    control(loop).body = next_command();
    lower_block(loop, false);
    control(loop).ragged_body = next_command();
    lower_block(loop, true);
    vector_loop_ = kNone;
    control(loop).exit = next_command();
    const int64_t block = registers_.lay_out(tuning::kMinInterpreterBlockLanes);
    for (LoopControl& own_or_inner : std::span(code_.controls).subspan(controls_[loop]))
      own_or_inner.block = block;
    control(loop).granule = granule(loop);
    control(loop).streams = streams(loop);
  }

  void lower_block(Id loop, bool ragged) {
    ragged_ = ragged;
    now_ = loop;
    registers_.release_all();
    if (places_[loop].users > 0)
      emit({loops_.ramp, fresh_result(loop), {control(loop).counter, one_}});
    lower_range(loop + 1, program_.end_of(loop));
    emit({.run = repeat_vector_loop, .detail = controls_[loop]});
  }

  // The count of which no command rounds a multiple up.
  int64_t granule(Id loop) const {
    int lanes = 1;
    for (Id id = loop + 1; id < program_.end_of(loop); ++id) {
      if (in_[id].prim == Prim::Accumulate && program_.holder_of(id) == loop)
        lanes = std::max(lanes, kAccumulators);
      if (!varies(id)) continue;
      const int narrowest =
          is_arithmetic(in_[id].prim) ? std::min(size(id), size(in_[id].a)) : size(id);
      lanes = std::max(lanes, loops_.vector_bytes / narrowest);
    }
    return lanes;
  }

  // Only an operand's first access misses the cache. With a loop inside, a block is long in the
  // making, and too short a one would cost more than prefetching gains.
  std::vector<Stream> streams(Id loop) {
    std::vector<Stream> found;
    std::vector<bool> seen(program_.operands.size());
    for (Id id = 0; id < program_.end_of(loop); ++id) {
      const Instruction& in = in_[id];
      if (in.prim == Prim::Loop && id > loop) return {};
      if (!is_access(in) || seen[in.slot]) continue;
      seen[in.slot] = true;
      const int stride = places_[id].lane_stride;
      if (id > loop && stride >= 1 && stride <= kMaxChannels && in.a == kNone &&
          program_.operands[in.slot].role != Operand::Role::Scratch)
        found.push_back(
            {cursor(loop, in.slot, in.immediate), static_cast<uint32_t>(stride * size(id))});
    }
    return found;
  }

  // Memory.

  Cell stride(int slot, int axis) const {
    return code_.arguments.strides + slot * program_.axis_count + axis;
  }

  Cell lane_stride(Id access) const {
    if (places_[access].lane_stride == 0) return zero_;
    return stride(in_[access].slot, in_[vector_loop_].slot);
  }

  Cell row_stride(Id access) const {
    return folded_loop_ == kNone ? zero_ : stride(in_[access].slot, in_[folded_loop_].slot);
  }

  // The cell with the operand's position inside `loop`. The outermost loop stands in if none moves
  // the operand.
  Cell cursor(Id loop, int slot, uint64_t channel) {
    if (loop == kNone) return slot;
    const Operand& operand = program_.operands[slot];
    const uint16_t axis = in_[loop].slot;
    if (program_.holder_of(loop) != kNone && (axis == kNoAxis || operand.strides[axis] == 0))
      return cursor(program_.holder_of(loop), slot, channel);
    for (const Cursor& known : control(loop).cursors)
      if (known.stride == stride(slot, axis) && known.channel == channel) return known.out;
    const Cursor made{.out = registers_.new_cell(),
                      .outer = cursor(program_.holder_of(loop), slot, 0),
                      .stride = stride(slot, axis),
                      .size = operand.role == Operand::Role::Position
                                  ? 1
                                  : static_cast<uint32_t>(size_of(operand.type)),
                      .channel = channel};
    return control(loop).cursors.emplace_back(made).out;
  }

  // Of the first lane, and without a varying offset.
  Cell address(Id access) {
    const Instruction& in = in_[access];
    const uint64_t channel = in.prim == Prim::Scatter ? 0 : in.immediate;
    const Cell position = cursor(program_.holder_of(access), in.slot, channel);
    if (in.a == kNone || varies(in.a)) return position;
    const Cell moved = registers_.new_cell();
    emit({displace, moved, {position, cell(in.a)}, static_cast<uint32_t>(size(access))});
    return moved;
  }

  void lower_position(Id id) {
    if (varies(id))
      emit({loops_.ramp, result(id), {address(id), lane_stride(id)}, row_stride(id)});
    else
      cells_[id] = address(id);
  }

  Move move_of(const Instruction& load) const {
    if (!varies(load.a))
      return varies(load.b) ? Move::MaskedLoad : load.varying ? Move::Load : Move::LoadOne;
    if (load.b != kNone) return Move::MaskedGather;
    const bool takes_rows =
        folded_loop_ != kNone && vector_loop_ != kNone && !varies_in_a_row_[load.a];
    return takes_rows ? Move::LookUpRows : Move::Gather;
  }

  void lower_load(Id id) {
    const Instruction& in = in_[id];
    const Cell from = address(id);
    if (in_place(id)) {
      cells_[id] = from;
    } else {
      const Cell wanted = in.b == kNone ? one_ : varies(in.a) ? lanes(in.b) : cell(in.b);
      emit({loops_.move(move_of(in), size(id)),
            fresh_result(id),
            {from, lane_stride(id), wanted, cell(in.a)},
            row_stride(id)});
    }
    normalize(id);
  }

  // Makes a loaded Bool 0 or 1.
  void normalize(Id load) {
    if (in_[load].type != Type::Bool) return;
    const Cell bytes = cells_[load];
    emit({loops_.arithmetic(Prim::Convert, Type::Bool, Type::U8, varies(load)),
          in_place(load) ? fresh_result(load) : bytes,
          {bytes}});
  }

  void lower_store(Id id) {
    const Instruction& in = in_[id];
    const Id value = places_[in.b].home;
    if (in_place(value) && places_[value].memory == id) return;
    const Cell to = address(id);
    if (!varies(id))
      emit({loops_.move(Move::StoreOne, size(id)), 0, {to, zero_, cell(value)}});
    else if (!varies(value) && !ragged_ && places_[id].lane_stride == 1)
      emit_splat(to, cell(value), size(id));
    else
      emit({loops_.move(varies(in.a) ? Move::PlaceRows : Move::Store, size(id)),
            0,
            {to, lane_stride(id), lanes(value), cell(in.a)},
            row_stride(id)});
  }

  void lower_scatter(Id id) {
    const Instruction& in = in_[id];
    if (places_[id].lane_stride == 1 && !varies(in.a) && in.type != Type::Bool &&
        folded_loop_ == kNone)
      return scatter_vectors(id);
    Command command{loops_.scatter(combine_of(in), in.type),
                    varies(id),
                    {address(id), lane_stride(id)},
                    row_stride(id)};
    command.in[2] = varies(id) ? lanes(in.b) : cell(in.b);
    if (varies(id)) command.in[3] = varies(in.a) ? cell(in.a) : splat(zero_, size_of(Type::I64));
    emit(command);
  }

  // The lanes are consecutive, and so they never meet.
  void scatter_vectors(Id id) {
    const Instruction& in = in_[id];
    const Cell memory = address(id), values = lanes(in.b);
    const auto store = [&](Cell from) {
      emit({loops_.move(Move::Store, size(id)), 0, {memory, one_, from}});
    };
    if (combine_of(in) == Combine::Replace) return store(values);
    const Cell elements = ragged_ ? registers_.take(size(id), now_, now_) : memory;
    if (ragged_) emit({loops_.move(Move::Load, size(id)), elements, {memory, one_, one_}});
    emit({combination(in), elements, {elements, values}});
    if (ragged_) store(elements);
  }

  void load_channels(Id host) {
    const Id* group = places_[host].guests;
    const int count = places_[host].lane_stride;
    Command command{
        loops_.channels(false, count, size(host)), address(group[0]), {}, row_stride(host)};
    for (int c = 0; c < count; ++c) command.in[c] = fresh_result(group[c]);
    emit(command);
    for (int c = 0; c < count; ++c) normalize(group[c]);
  }

  void store_channels(Id host) {
    const Id* group = places_[host].guests;
    const int count = places_[host].lane_stride;
    Command command{
        loops_.channels(true, count, size(host)), address(group[0]), {}, row_stride(host)};
    for (int c = 0; c < count; ++c) command.in[c] = lanes(in_[group[c]].b);
    emit(command);
  }

  const IndexedProgram program_;
  const std::span<const uint8_t> varies_in_a_row_;
  const std::span<const Instruction> in_;
  const Loops& loops_;
  const std::vector<Placement> places_;
  Code& code_;
  Registers registers_;
  std::vector<Cell> cells_;
  std::vector<uint32_t> controls_;
  Cell zero_ = 0, one_ = 0;
  Id now_ = 0, vector_loop_ = kNone, folded_loop_ = kNone;
  bool ragged_ = false;
};

Code code_of(const Program& program, std::span<const uint8_t> varies_in_a_row, const Loops& loops) {
  const auto operands = static_cast<Cell>(program.operands.size());
  const Cell extents = operands + program.scalar_count, strides = extents + program.axis_count;
  Code code;
  code.arguments = {operands, extents, strides, strides + operands * program.axis_count};
  Lowering(program, varies_in_a_row, loops, code).run();
  return code;
}

}  // namespace

Code lower(const Program& program, const Loops& loops) { return code_of(program, {}, loops); }

Code lower(const FoldedProgram& folded, const Loops& loops) {
  return code_of(folded.program, folded.varies_in_a_row, loops);
}

}  // namespace sinter::interpreter
