#include "runtime/staging.hpp"

#include <algorithm>

#include "interpreter/interpreter.hpp"
#include "native/host.hpp"
#include "support/integers.hpp"
#include "support/tuning.hpp"

namespace sinter::runtime {
namespace {

using Role = kernel::Operand::Role;

int element_size(const Sweep& sweep, const StagedOperand& staged) {
  return size_of(sweep.kernel->program().operands[staged.operand].type);
}

int64_t stride_of(const Sweep& sweep, const StagedOperand& staged, int axis) {
  return sweep.strides[staged.operand * sweep.extents.size() + axis];
}

int64_t rows_of(const Sweep& sweep, const StagedOperand& staged) {
  return staged.across < 0    ? 1
         : staged.across == 0 ? sweep.most_rows
                              : sweep.extents[staged.across];
}

int64_t transposed_rows(const Sweep& sweep) {
  if (sweep.extents[0] <= tuning::kFewestTransposedRows) return sweep.extents[0];
  const int64_t cache = native::host_caches().own;
  const int64_t tiles = std::ranges::count(sweep.staged, 0, &StagedOperand::across);
  const int64_t fitting =
      cache / 2 / (tiles * tuning::kTransposedRowBytes) / tuning::kLanes * tuning::kLanes;
  return std::min(std::clamp(fitting, tuning::kFewestTransposedRows, tuning::kMostTransposedRows),
                  sweep.extents[0]);
}

void choose_tile_size(Sweep& sweep) {
  int64_t column_bytes = 0;
  bool copies = false;
  for (const StagedOperand& staged : sweep.staged) {
    const int64_t size = element_size(sweep, staged);
    if (staged.across == 0) {
      sweep.most_rows = transposed_rows(sweep);
      sweep.most_columns = std::min(sweep.most_columns, tuning::kTransposedRowBytes / size);
      continue;
    }
    if (stride_of(sweep, staged, 0) != 0) sweep.most_rows = 1;
    if (staged.whole) continue;
    column_bytes += rows_of(sweep, staged) * size;
    copies |= staged.role != Role::Scratch;
  }
  if (column_bytes == 0) return;
  // Where nothing is copied, operands are read in place, and in pieces no shorter than a tile's
  // rows.
  const int64_t fewest = !copies                                   ? 4 * tuning::kMainLoopLanes
                         : column_bytes > tuning::kLongColumnBytes ? tuning::kLanes
                                                                   : tuning::kMainLoopLanes;
  sweep.most_columns = std::max(
      tuning::kTurnedTileBytes / column_bytes / tuning::kMainLoopLanes * tuning::kMainLoopLanes,
      fewest);
}

}  // namespace

void lay_out_tiles(Sweep& sweep) {
  sweep.scratch_bytes = sweep.buffer_bytes;
  sweep.most_rows = sweep.most_columns = INT64_MAX;
  choose_tile_size(sweep);
  for (StagedOperand& staged : sweep.staged) {
    const int64_t size = element_size(sweep, staged);
    const int64_t lanes =
        std::min(sweep.extents[staged.lanes], staged.whole ? INT64_MAX : sweep.most_columns);
    const int64_t row_bytes = in_odd_lines(lanes * size);
    staged.offset = sweep.scratch_bytes;
    staged.pitch = row_bytes / size;
    sweep.scratch_bytes += rows_of(sweep, staged) * row_bytes;
  }
}

void Staging::copy_in(uint64_t* bases, const int64_t* extents, int64_t* strides) {
  Window* window = windows_.data();
  for (const StagedOperand& staged : sweep_.staged) {
    char* const tile = scratch_ + staged.offset;
    const Window wanted{reinterpret_cast<char*>(bases[staged.operand]), extents[staged.lanes],
                        staged.across < 0 ? 1 : extents[staged.across]};
    if (staged.role == Role::Input && *window != wanted)
      interpreter::transpose(element_size(sweep_, staged), wanted.first,
                             stride_of(sweep_, staged, staged.lanes), tile, staged.pitch,
                             wanted.rows, wanted.lanes);
    if (staged.role != Role::Scratch) *window++ = wanted;
    bases[staged.operand] = reinterpret_cast<uintptr_t>(tile);
    int64_t* const own = strides + staged.operand * sweep_.extents.size();
    own[staged.lanes] = 1;
    if (staged.across >= 0) own[staged.across] = staged.pitch;
  }
}

void Staging::copy_out() const {
  const Window* window = windows_.data();
  for (const StagedOperand& staged : sweep_.staged) {
    if (staged.role == Role::Output)
      interpreter::transpose(element_size(sweep_, staged), scratch_ + staged.offset, staged.pitch,
                             window->first, stride_of(sweep_, staged, staged.lanes), window->lanes,
                             window->rows);
    if (staged.role != Role::Scratch) ++window;
  }
}

}  // namespace sinter::runtime
