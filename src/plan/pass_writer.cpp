#include "plan/pass_writer.hpp"

#include <algorithm>
#include <optional>

#include "ops/expand.hpp"
#include "support/integers.hpp"

namespace sinter::plan {
namespace {

using kernel::Type;

// A fixed stride above this is worth a kernel of its own only if several channels are read.
constexpr int64_t kMaxLoneStride = 4;

// Rough rates of one core, for deciding on threads and on compiling.
constexpr double kNanosecondsPerInstruction = 0.25, kNanosecondsPerByte = 0.02,
                 kNanosecondsPerCall = 10;
constexpr double kVectorBytes = 32;

std::vector<int> program_axes(const Nest& nest, const Schedule& schedule) {
  std::vector<int> axes = {schedule.row};
  axes.insert(axes.end(), schedule.inner.begin(), schedule.inner.end());
  for (const int reduction : nest.reductions())
    if (const int axis = nest.flow[reduction].axis; std::ranges::find(axes, axis) == axes.end())
      axes.push_back(axis);
  return axes;
}

double instructions_of(const kernel::Program& program, const runtime::Pass& pass) {
  struct Level {
    double trips;
    bool vector;
  };
  std::vector<Level> levels = {{1, false}};
  for (const int64_t extent : pass.outer_extents) levels[0].trips *= static_cast<double>(extent);
  double total = 0;
  for (const kernel::Instruction& in : program.code) {
    const Level level = levels.back();
    if (in.prim == kernel::Prim::End) levels.pop_back();
    if (in.prim == kernel::Prim::Loop || in.prim == kernel::Prim::VectorLoop)
      levels.push_back(
          {level.trips *
               (in.slot == kernel::kNoAxis ? 1 : static_cast<double>(pass.extents[in.slot])),
           level.vector || in.varying});
    total += level.trips * kernel::cost_of(in) *
             (level.vector ? kernel::size_of(in.type) / kVectorBytes : 1);
  }
  return total;
}

}  // namespace

PassWriter::PassWriter(const Nest& nest, const Schedule& schedule)
    : nest_(nest),
      schedule_(schedule),
      axes_(program_axes(nest, schedule)),
      slots_(kMaxAxes, -1),
      vector_axes_(vector_axes(nest, schedule)),
      builder_(static_cast<int>(axes_.size())) {
  for (size_t slot = 0; slot < axes_.size(); ++slot) {
    slots_[axes_[slot]] = static_cast<int>(slot);
    pass_.extents.push_back(nest.flow.extents[axes_[slot]]);
  }
  for (const int axis : schedule.outer) pass_.outer_extents.push_back(nest.flow.extents[axis]);
  pass_.splits_columns = schedule.splits_columns;

  const auto note = [&](Role role, DType dtype, int argument, const Linear& index) {
    for (int part = 0; part <= is_complex(dtype); ++part)
      accesses_.push_back(memory_of(role, dtype, argument, index, part));
  };
  for (const int id : nest.terms()) {
    const Term& term = nest.flow[id];
    if (term.is == Term::Is::Load) note(Role::Input, term.dtype, term.argument, term.index);
  }
  for (const Output& output : nest.outputs)
    note(Role::Output, nest.flow[output.term].dtype, output.argument, output.index);
  std::ranges::sort(accesses_);
  accesses_.erase(std::unique(accesses_.begin(), accesses_.end()), accesses_.end());
}

kernel::Value PassWriter::size(int64_t value) {
  scalars_.push_back({0, value});
  return builder_.scalar(Type::I64, static_cast<int>(scalars_.size()) - 1);
}

kernel::Value PassWriter::number(Type type, int argument) {
  const auto [entry, fresh] = numbers_.try_emplace(argument);
  if (fresh) {
    entry->second = builder_.scalar(type, static_cast<int>(scalars_.size()));
    scalars_.push_back({argument, 0});
  }
  return entry->second;
}

PassWriter::Memory PassWriter::memory_of(Role role, DType dtype, int argument, const Linear& index,
                                         int part) {
  Memory memory{role, ops::stored_type(dtype), argument,
                Linear::fixed(part).add(index, is_complex(dtype) ? 2 : 1)};
  std::erase_if(memory.index.parts, [](const Linear::Part& p) { return p.variable >= kMaxAxes; });
  return memory;
}

// The least stride along a vector axis, if it is one that the program should know.
int64_t PassWriter::channels_of(const Memory& memory) const {
  int64_t stride = INT64_MAX;
  for (const auto [axis, factor] : memory.index.parts)
    if (vector_axes_ & axis_bit(axis) && factor > 0) stride = std::min(stride, factor);
  if (stride <= kMaxLoneStride) return stride;
  const auto is_neighbour = [&](Memory other) {
    const int64_t distance =
        std::exchange(other.index.constant, memory.index.constant) - memory.index.constant;
    return other == memory && distance != 0 && std::abs(distance) < stride;
  };
  return stride <= kernel::kMaxFixedStride && std::ranges::any_of(accesses_, is_neighbour) ? stride
                                                                                           : 1;
}

// Accesses that lie within one stride of each other are the channels of one operand.
PassWriter::Place PassWriter::place_of(const Memory& memory) {
  const int64_t channels = channels_of(memory), own = memory.index.constant;
  std::optional<int64_t> first;
  for (Memory other : accesses_) {
    const int64_t at = std::exchange(other.index.constant, own);
    if (other == memory && at <= own && (!first || at >= *first + channels)) first = at;
  }
  Memory base = memory;
  base.index.constant = first.value_or(own);
  const auto [entry, fresh] = known_.try_emplace(base);
  if (fresh) entry->second = add_operand(base);
  return {entry->second, static_cast<int>(own - base.index.constant)};
}

PassWriter::Place PassWriter::place_of(const Memory& memory, int access) {
  const auto staged = std::ranges::find_if(schedule_.staged, [&](const Staged& s) {
    return s.access == access && s.writes == (memory.role == Role::Output);
  });
  if (staged == schedule_.staged.end()) return place_of(memory);
  const auto [entry, fresh] = known_staged_.try_emplace(memory);
  if (fresh) entry->second = add_operand(memory, &*staged);
  return {entry->second, 0};
}

int PassWriter::add_operand(const Memory& memory, const Staged* staged) {
  const bool has_memory = memory.role != Role::Position;
  const int64_t channels = has_memory ? channels_of(memory) : 1;
  kernel::Operand operand{memory.role, memory.type, {}};
  for (const int axis : axes_) {
    const int64_t stride = memory.index.factor_of(axis);
    const bool small = std::abs(stride) == 1 || stride == channels;
    const bool fixed =
        memory.role == Role::Scratch ||
        (axis != schedule_.row && (stride == 0 || (small && vector_axes_ & axis_bit(axis))));
    operand.strides.push_back(fixed ? static_cast<kernel::Stride>(stride) : kernel::kAnyStride);
    pass_.strides.push_back(stride);
  }
  for (const int axis : schedule_.outer)
    pass_.outer_strides.push_back(memory.index.factor_of(axis));
  pass_.bindings.push_back(
      {memory.argument, memory.index.constant * (has_memory ? kernel::size_of(memory.type) : 1)});
  if (staged) {
    const int across = staged->across < 0 ? -1 : slots_[staged->across];
    operand.strides[slots_[staged->lanes]] = 1;
    if (across >= 0) operand.strides[across] = kernel::kAnyStride;
    // Generators see that a tile of short rows is in the cache already.
    if (across != 0) operand.role = Role::Scratch;
    pass_.staged.push_back(
        {pass_.operand_count, memory.role, slots_[staged->lanes], across, staged->whole});
  }
  ++pass_.operand_count;
  return builder_.add_operand(std::move(operand));
}

PassWriter::Place PassWriter::input(int load, int part) {
  const Term& term = nest_.flow[load];
  return place_of(memory_of(Role::Input, term.dtype, term.argument, term.index, part), load);
}

PassWriter::Place PassWriter::output(const Output& output, int part) {
  return place_of(
      memory_of(Role::Output, nest_.flow[output.term].dtype, output.argument, output.index, part),
      static_cast<int>(&output - nest_.outputs.data()));
}

int PassWriter::position(const Linear& index) {
  return add_operand(memory_of(Role::Position, DType::Int64, 0, index, 0));
}

int PassWriter::scratch(Type type, int axis, int64_t count) {
  const int64_t first = static_cast<int64_t>(pass_.scratch_bytes) / kernel::size_of(type);
  pass_.scratch_bytes += round_up(count * kernel::size_of(type), 64);
  pass_.in_scratch.push_back(pass_.operand_count);
  return add_operand({Role::Scratch, type, 0, Linear::of(axis).add(Linear::fixed(first))});
}

int PassWriter::scratch_tile(Type type, int axis) {
  const Staged tile{.access = -1, .lanes = schedule_.vector, .across = axis};
  return add_operand({Role::Scratch, type, 0, {}}, &tile);
}

runtime::Pass PassWriter::finish(bool faults_only) const {
  kernel::Program program = builder_.finish(faults_only);
  runtime::Pass pass = pass_;
  for (runtime::Pass::Staged& staged : pass.staged)
    if (faults_only && staged.role == Role::Output) staged.role = Role::Scratch;
  pass.bindings.insert(pass.bindings.end(), scalars_.begin(), scalars_.end());
  double bytes = 0;
  for (const Memory& access : accesses_)
    bytes += nest_.flow.volume(nest_.flow.axes_of(access.index)) * kernel::size_of(access.type);
  if (bytes > static_cast<double>(runtime::streaming_bytes())) pass.hints = kernel::kStreaming;
  // A pass over chunks runs its reductions' axis once in all, and not once for each chunk.
  const double chunks =
      nest_.chunk_axis < 0 ? 1 : static_cast<double>(nest_.flow.extents[nest_.chunk_axis]);
  pass.nanoseconds = kNanosecondsPerCall +
                     std::max(instructions_of(program, pass) / chunks * kNanosecondsPerInstruction,
                              bytes * kNanosecondsPerByte);
  pass.bytes = bytes;
  pass.kernel = native::Kernel::of(std::move(program));
  runtime::seal(pass);
  return pass;
}

}  // namespace sinter::plan
