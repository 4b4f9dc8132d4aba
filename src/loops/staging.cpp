#include "loops/staging.hpp"

#include <algorithm>

#include "loops/cost.hpp"
#include "runtime/staging.hpp"
#include "support/tuning.hpp"

namespace sinter::loops {
namespace {

// A copy reads every element, so none may depend on a condition or on a computed index.
bool can_be_copied(const Term& load) {
  return load.is == Term::Is::Load && load.operands[0] < 0 && !is_complex(load.dtype) &&
         !load.index.parts.empty() && load.index.parts.back().variable < kMaxAxes;
}

class Stager {
 public:
  Stager(const Nest& nest, Schedule& schedule)
      : flow_(nest.flow), schedule_(schedule), vector_axes_(vector_axes(nest, schedule)) {
    for (const int axis : schedule.outer) inner_axes_ &= ~axis_bit(axis);
    inner_axes_ &= ~axis_bit(schedule.row);
  }

  /// The vector axis along which `index` leaves gaps, or -1.
  int strided_axis(const Linear& index) const {
    for (const auto [axis, factor] : index.parts)
      if (axis < kMaxAxes && vector_axes_ & axis_bit(axis) && abs(factor) > 1) return axis;
    return -1;
  }

  bool stage(StagedAccess staged, const Linear& index, DType dtype) {
    const Axes axes = axis_bit(staged.lanes) | (staged.across < 0 ? 0 : axis_bit(staged.across));
    if ((flow_.axes_of(index) & inner_axes_) != axes ||
        schedule_.staged.size() == runtime::kMaxStaged)
      return false;
    const double bytes = flow_.volume(axes) * static_cast<double>(element_size(dtype));
    const bool is_repeated =
        flow_.extents[schedule_.row] > 1 && index.factor_of(schedule_.row) == 0;
    const bool is_cut = schedule_.columns == staged.lanes;
    staged.whole = (is_repeated || !is_cut) && whole_bytes_ + bytes <= tuning::kMostCopiedBytes;
    if (!staged.whole && (!is_cut || staged.across < 0)) return false;
    if (staged.whole) whole_bytes_ += bytes;
    schedule_.staged.push_back(staged);
    return true;
  }

 private:
  const Dataflow& flow_;
  Schedule& schedule_;
  const Axes vector_axes_;
  Axes inner_axes_ = ~Axes{0};
  double whole_bytes_ = 0;
};

}  // namespace

int stage_transposed_inputs(const Nest& nest, Schedule& schedule) {
  int rows = -1;
  for (const int id : nest.terms()) {
    const Term& term = nest.flow[id];
    if (!can_be_copied(term) || term.index.factor_of(schedule.vector) <= kernel::kMaxFixedStride)
      continue;
    for (const auto [axis, factor] : term.index.parts) {
      if (factor != 1 || nest.flow.extents[axis] <= kernel::kMaxFixedStride ||
          (rows >= 0 && axis != rows) || schedule.staged.size() == tuning::kMostTransposed)
        continue;
      rows = axis;
      schedule.staged.push_back({.access = id, .lanes = schedule.vector, .across = axis});
    }
  }
  return rows;
}

bool gathers_too_much(const Nest& nest, int axis) {
  size_t copied = 0, others = 0;
  for (const int id : nest.terms()) {
    const Term& term = nest.flow[id];
    if (term.is == Term::Is::Load && includes(nest.flow.axes_of(id), nest.parallel) &&
        is_gathered(nest.flow, term.index, axis))
      ++(can_be_copied(term) ? copied : others);
  }
  return others + copied > tuning::kMostTransposed || others > 1;
}

int stage_transposed_outputs(const Nest& nest, Schedule& schedule) {
  const Linear& index = nest.main_output().index;
  const auto unit = std::ranges::find(index.parts, Size(1), &Linear::Part::factor);
  if (unit == index.parts.end() || index.factor_of(schedule.vector) <= kernel::kMaxFixedStride ||
      nest.flow.extents[unit->variable] <= kernel::kMaxFixedStride)
    return -1;
  for (int i = 0; i < std::ssize(nest.outputs); ++i)
    if (nest.outputs[i].index.parts == index.parts &&
        schedule.staged.size() < tuning::kMostTransposed &&
        !is_complex(nest.flow[nest.outputs[i].term].dtype))
      schedule.staged.push_back({i, true, schedule.vector, unit->variable});
  return schedule.staged.empty() ? -1 : unit->variable;
}

bool stage_rows(const Nest& nest, Axes serial, Schedule& schedule) {
  const Dataflow& flow = nest.flow;
  Stager stager(nest, schedule);
  const auto stage = [&](int access, bool writes, const Linear& index, DType dtype, bool can) {
    const int lanes = stager.strided_axis(index);
    const Axes rows = flow.axes_of(index) & serial;
    if (lanes < 0 || !rows) return true;
    const int across = std::countr_zero(rows);
    return can && index.factor_of(across) == 1 &&
           stager.stage({access, writes, lanes, across}, index, dtype);
  };
  for (const int id : nest.terms())
    if (const Term& term = flow[id];
        term.is == Term::Is::Load && !stage(id, false, term.index, term.dtype, can_be_copied(term)))
      return false;
  // A tile is written back whole, and a chunk fills only its own part.
  for (int i = 0; i < std::ssize(nest.outputs); ++i)
    if (const DType dtype = flow[nest.outputs[i].term].dtype;
        !stage(i, true, nest.outputs[i].index, dtype, !is_complex(dtype) && nest.chunk_axis < 0))
      return false;
  return true;
}

void stage_repeated_inputs(const Nest& nest, Schedule& schedule) {
  if (nest.flow.extents[schedule.row] < tuning::kRowsWorthACopy || schedule.row == nest.chunk_axis)
    return;
  Stager stager(nest, schedule);
  for (const int id : nest.terms()) {
    const Term& term = nest.flow[id];
    if (!can_be_copied(term) || term.index.factor_of(schedule.row) != 0 || schedule.stages_load(id))
      continue;
    // Two channels are parted by one shuffle each.
    if (const int lanes = stager.strided_axis(term.index);
        lanes >= 0 && term.index.factor_of(lanes) != 2)
      stager.stage({.access = id, .lanes = lanes}, term.index, term.dtype);
  }
}

}  // namespace sinter::loops
