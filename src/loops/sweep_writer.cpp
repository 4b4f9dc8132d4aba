#include "loops/sweep_writer.hpp"

#include <algorithm>
#include <optional>
#include <ranges>

#include "loops/cost.hpp"
#include "ops/expand.hpp"
#include "support/tuning.hpp"

namespace sinter::loops {
namespace {

using kernel::Type;

std::vector<int> program_axes(const Nest& nest, const Schedule& schedule) {
  std::vector<int> axes = {schedule.row};
  const auto add = [&](int axis) {
    if (axis >= 0 && !std::ranges::count(axes, axis)) axes.push_back(axis);
  };
  add(schedule.columns);
  for (const int axis : schedule.inner) add(axis);
  add(nest.steps);
  for (const int reduction : nest.reductions())
    for (const int axis : nest.flow[reduction].over) add(axis);
  return axes;
}

List<Size> extents_of(const Dataflow& flow, std::span<const int> axes) {
  List<Size> extents;
  for (const int axis : axes) extents.push_back(flow.extents[axis]);
  return extents;
}

void put_all(const List<Size>& sizes, std::vector<int64_t>& places) {
  places.resize(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) sizes[i].put_in(places[i]);
}

}  // namespace

SweepWriter::SweepWriter(const Tree& tree)
    : tree_(tree),
      nest_(tree.nest),
      schedule_(tree.schedule),
      axes_(program_axes(nest_, schedule_)),
      slots_(kMaxAxes, -1),
      vector_axes_(vector_axes(nest_, schedule_)),
      builder_(static_cast<int>(axes_.size())) {
  for (size_t slot = 0; slot < axes_.size(); ++slot) slots_[axes_[slot]] = static_cast<int>(slot);
  const auto note = [&](Role role, DType dtype, int argument, const Linear& index) {
    for (int part = 0; part <= is_complex(dtype); ++part)
      accesses_.push_back(memory_of(role, dtype, argument, index, part));
  };
  for (const int id : nest_.terms()) {
    const Term& term = nest_.flow[id];
    if (term.is == Term::Is::Load) note(Role::Input, term.dtype, term.argument, term.index);
  }
  for (const Output& output : nest_.outputs)
    note(Role::Output, nest_.flow[output.term].dtype, output.argument, output.index);
  std::ranges::sort(accesses_);
  accesses_.erase(std::unique(accesses_.begin(), accesses_.end()), accesses_.end());
}

kernel::Value SweepWriter::size(Size value) {
  scalars_.push_back({0, value});
  return builder_.scalar(Type::I64, static_cast<int>(scalars_.size()) - 1);
}

kernel::Value SweepWriter::factor(const Linear::Part& part) {
  kernel::Value& known = factors_[part];
  if (!known) known = size(part.factor);
  return known;
}

kernel::Value SweepWriter::number(Type type, int argument) {
  const auto [entry, fresh] = numbers_.try_emplace(argument);
  if (fresh) {
    entry->second = builder_.scalar(type, static_cast<int>(scalars_.size()));
    scalars_.push_back({argument, 0});
  }
  return entry->second;
}

SweepWriter::Memory SweepWriter::memory_of(Role role, DType dtype, int argument,
                                           const Linear& index, int part) {
  Memory memory{role, ops::stored_type(dtype), argument,
                Linear::fixed(part).add(index, is_complex(dtype) ? 2 : 1)};
  std::erase_if(memory.index.parts, [](const Linear::Part& p) { return p.variable >= kMaxAxes; });
  return memory;
}

// The least stride along a vector axis, if it is one that the program should know.
int64_t SweepWriter::channels_of(const Memory& memory) const {
  int64_t stride = INT64_MAX;
  for (const auto [axis, factor] : memory.index.parts)
    if (vector_axes_ & axis_bit(axis) && factor > 0 && factor <= kernel::kMaxFixedStride)
      stride = std::min(stride, factor.exactly());
  if (stride <= tuning::kMostLoneStride) return stride;
  const auto is_neighbour = [&](Memory other) {
    const Size distance =
        std::exchange(other.index.constant, memory.index.constant) - memory.index.constant;
    return other == memory && distance != 0 && abs(distance) < stride;
  };
  return stride <= kernel::kMaxFixedStride && std::ranges::any_of(accesses_, is_neighbour) ? stride
                                                                                           : 1;
}

// The first access of a window: of many loads that differ only in their constants.
const SweepWriter::Memory* SweepWriter::window_of(const Memory& memory) const {
  const auto moves_alike = [&](const Memory& other) {
    return other.role == Role::Input && other.type == memory.type &&
           other.argument == memory.argument && other.index.parts == memory.index.parts;
  };
  if (!moves_alike(memory) ||
      std::ranges::count_if(accesses_, moves_alike) <= tuning::kMostSeparateLoads)
    return nullptr;
  return &*std::ranges::find_if(accesses_, moves_alike);
}

// Accesses that lie within one stride of each other are the channels of one operand.
SweepWriter::Place SweepWriter::place_of(const Memory& memory) {
  const int64_t channels = channels_of(memory);
  const Size own = memory.index.constant;
  std::optional<Size> first;
  for (Memory other : accesses_) {
    const Size at = std::exchange(other.index.constant, own);
    if (other == memory && at <= own && (!first || at >= *first + channels)) first = at;
  }
  Memory base = memory;
  base.index.constant = first.value_or(own);
  // A window is one operand, since each takes a register, and a step for each row and each call.
  const Memory* window = window_of(memory);
  const auto [entry, fresh] = known_.try_emplace(window ? *window : base);
  if (fresh) entry->second = add_operand(entry->first);
  Place place{entry->second, static_cast<int>((own - base.index.constant).exactly())};
  if (!window || base == *window) return place;
  kernel::Value& offset = offsets_[base];
  if (!offset) offset = size(base.index.constant - window->index.constant);
  place.offset = offset;
  return place;
}

SweepWriter::Place SweepWriter::place_of(const Memory& memory, int access) {
  const auto staged = std::ranges::find_if(schedule_.staged, [&](const StagedAccess& s) {
    return s.access == access && s.writes == (memory.role == Role::Output);
  });
  if (staged == schedule_.staged.end()) return place_of(memory);
  const auto [entry, fresh] = known_staged_.try_emplace(memory);
  if (fresh) entry->second = add_operand(memory, &*staged);
  return {entry->second, 0};
}

int SweepWriter::add_operand(const Memory& memory, const StagedAccess* staged) {
  const bool has_memory = memory.role != Role::Position;
  const int64_t channels = has_memory ? channels_of(memory) : 1;
  kernel::Operand operand{memory.role, memory.type, {}};
  for (const int axis : axes_) {
    const Size stride = memory.index.factor_of(axis);
    const bool fixed = memory.role == Role::Scratch
                           ? stride <= 1
                           : (axis != schedule_.row || schedule_.strip > 0) &&
                                 (stride == 0 || (has(vector_axes_, axis) &&
                                                  (abs(stride) == 1 || stride == channels)));
    operand.strides.push_back(fixed ? static_cast<kernel::Stride>(stride.exactly())
                                    : kernel::kAnyStride);
    strides_.push_back(stride);
  }
  for (const int axis : schedule_.outer) outer_strides_.push_back(memory.index.factor_of(axis));
  if (staged) {
    const int across = staged->across < 0 ? -1 : slots_[staged->across];
    operand.strides[slots_[staged->lanes]] = 1;
    if (across >= 0) operand.strides[across] = kernel::kAnyStride;
    // Generators see that a tile of short rows is in the cache already.
    if (across != 0 || staged->writes) operand.role = Role::Scratch;
    staged_.push_back({bases_.size(), memory.role, slots_[staged->lanes], across, staged->whole});
  }
  bases_.push_back(
      {memory.argument, memory.index.constant * (has_memory ? kernel::size_of(memory.type) : 1)});
  return builder_.add_operand(std::move(operand));
}

SweepWriter::Place SweepWriter::input(int load, int part) {
  const Term& term = nest_.flow[load];
  return place_of(memory_of(Role::Input, term.dtype, term.argument, term.index, part), load);
}

SweepWriter::Place SweepWriter::output(int place, int part) {
  const Output& own = nest_.outputs[place];
  const Memory memory =
      memory_of(Role::Output, nest_.flow[own.term].dtype, own.argument, own.index, part);
  return own.scatter ? Place{add_operand(memory), 0} : place_of(memory, place);
}

int SweepWriter::position(const Linear& index, int argument) {
  return add_operand(memory_of(Role::Position, DType::Int64, argument, index, 0));
}

std::pair<int, kernel::Value> SweepWriter::test(const Term& within) {
  const auto [entry, fresh] = tests_.try_emplace({within.index, within.bound});
  if (fresh) entry->second = {position(within.index), size(within.bound)};
  return entry->second;
}

int SweepWriter::buffer(const Buffer& buffer) {
  const Type type = ops::computed_type(buffer.dtype);
  const int axis = buffer.axes.back();
  if (buffer.holds == Buffer::Holds::Tile) {
    const StagedAccess tile{.access = -1, .lanes = schedule_.vector, .across = axis};
    return add_operand({Role::Scratch, type, 0, {}}, &tile);
  }
  const Size first = buffer_bytes_ / kernel::size_of(type);
  buffer_bytes_ += round_up(buffer.count * kernel::size_of(type), 64);
  in_scratch_.push_back(bases_.size());
  Linear index = Linear::fixed(first);
  Size stride = 1;
  for (const int own : buffer.axes | std::views::reverse) {
    index.add(Linear::of(own), std::exchange(stride, stride * nest_.flow.extents[own]));
    if (buffer.holds == Buffer::Holds::Run) break;
  }
  return add_operand({Role::Scratch, type, 0, std::move(index)});
}

void SweepWriter::finish(runtime::Sweep& sweep, bool faults_only) const {
  sweep.kernel = native::Kernel::of(builder_.finish(faults_only));
  sweep.operand_count = bases_.size();
  sweep.bindings.reserve(bases_.size() + scalars_.size());
  for (const List<Binding>* bindings : {&bases_, &scalars_})
    for (const auto& [argument, addend] : *bindings)
      addend.put_in(sweep.bindings.emplace_back(runtime::Binding{argument}).addend);
  put_all(extents_of(nest_.flow, axes_), sweep.extents);
  put_all(strides_, sweep.strides);
  put_all(extents_of(nest_.flow, schedule_.outer), sweep.outer_extents);
  put_all(outer_strides_, sweep.outer_strides);
  sweep.splits_columns = schedule_.columns >= 0;
  sweep.has_tall_columns = nest_.is_ordered() && sweep.splits_columns;
  sweep.stops_early = nest_.can_stop_early();
  sweep.staged.assign(staged_.begin(), staged_.end());
  for (runtime::StagedOperand& staged : sweep.staged)
    if (faults_only && staged.role == Role::Output) staged.role = Role::Scratch;
  buffer_bytes_.put_in(sweep.buffer_bytes);
  sweep.in_scratch.assign(in_scratch_.begin(), in_scratch_.end());
  const Cost cost = cost_of(tree_);
  sweep.bytes = cost.bytes;
  sweep.nanoseconds = cost.time;
}

}  // namespace sinter::loops
