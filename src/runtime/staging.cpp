#include "runtime/staging.hpp"

#include <unistd.h>

#include <algorithm>

#include "interpreter/interpreter.hpp"
#include "support/integers.hpp"

namespace sinter::runtime {
namespace {

using Role = kernel::Operand::Role;

// Tiles of transposed matrices fill up to half of the second-level cache, and tiles of short rows
// most of the first.
constexpr int64_t kTransposedRowBytes = 2048, kFewestTransposedRows = 64, kMostTransposedRows = 256;
constexpr int64_t kShortRowsBytes = 32 << 10;
// In lanes: what the main loop of native code takes at once, and one vector.
constexpr int64_t kChunk = 64, kVector = 16;
constexpr int64_t kLongRowBytes = 2048;

int element_size(const Pass& pass, const Pass::Staged& staged) {
  return size_of(pass.kernel->program().operands[staged.operand].type);
}

int64_t stride_of(const Pass& pass, const Pass::Staged& staged, int axis) {
  return pass.strides[staged.operand * pass.extents.size() + axis];
}

int64_t rows_of(const Pass& pass, const Pass::Staged& staged) {
  return staged.across < 0 ? 1 : staged.across == 0 ? pass.most_rows : pass.extents[staged.across];
}

int64_t transposed_rows(const Pass& pass) {
  static const int64_t cache = sysconf(_SC_LEVEL2_CACHE_SIZE);
  const int64_t tiles = std::ranges::count(pass.staged, 0, &Pass::Staged::across);
  const int64_t fitting = cache / 2 / (tiles * kTransposedRowBytes) / kVector * kVector;
  return std::min(std::clamp(fitting, kFewestTransposedRows, kMostTransposedRows), pass.extents[0]);
}

void choose_tile_size(Pass& pass) {
  int64_t column_bytes = 0;
  bool copies = false;
  for (const Pass::Staged& staged : pass.staged) {
    const int64_t size = element_size(pass, staged);
    if (staged.across == 0) {
      pass.most_rows = transposed_rows(pass);
      pass.most_columns = std::min(pass.most_columns, kTransposedRowBytes / size);
      continue;
    }
    if (stride_of(pass, staged, 0) != 0) pass.most_rows = 1;
    if (staged.whole) continue;
    column_bytes += rows_of(pass, staged) * size;
    copies |= staged.role != Role::Scratch;
  }
  if (column_bytes == 0) return;
  // Where nothing is copied, operands are read in place, and in pieces no shorter than a tile's
  // rows.
  const int64_t fewest = !copies ? 4 * kChunk : column_bytes > kLongRowBytes ? kVector : kChunk;
  pass.most_columns = std::max(kShortRowsBytes / column_bytes / kChunk * kChunk, fewest);
}

}  // namespace

void lay_out_tiles(Pass& pass) {
  choose_tile_size(pass);
  for (Pass::Staged& staged : pass.staged) {
    const int64_t size = element_size(pass, staged);
    const int64_t lanes =
        std::min(pass.extents[staged.lanes], staged.whole ? INT64_MAX : pass.most_columns);
    // An odd number of lines keeps a column from falling into a few sets of the cache.
    const int64_t row_bytes = round_up(lanes * size, 64) | 64;
    staged.offset = pass.scratch_bytes;
    staged.pitch = row_bytes / size;
    pass.scratch_bytes += rows_of(pass, staged) * row_bytes;
  }
}

void Staging::copy_in(uint64_t* bases, const int64_t* extents, int64_t* strides) {
  Window* window = windows_.data();
  for (const Pass::Staged& staged : pass_.staged) {
    char* const tile = scratch_ + staged.offset;
    const Window wanted{reinterpret_cast<char*>(bases[staged.operand]), extents[staged.lanes],
                        staged.across < 0 ? 1 : extents[staged.across]};
    if (staged.role == Role::Input && *window != wanted)
      interpreter::transpose(element_size(pass_, staged), wanted.first,
                             stride_of(pass_, staged, staged.lanes), tile, staged.pitch,
                             wanted.rows, wanted.lanes);
    if (staged.role != Role::Scratch) *window++ = wanted;
    bases[staged.operand] = reinterpret_cast<uintptr_t>(tile);
    int64_t* const own = strides + staged.operand * pass_.extents.size();
    own[staged.lanes] = 1;
    if (staged.across >= 0) own[staged.across] = staged.pitch;
  }
}

void Staging::copy_out() const {
  const Window* window = windows_.data();
  for (const Pass::Staged& staged : pass_.staged) {
    if (staged.role == Role::Output)
      interpreter::transpose(element_size(pass_, staged), scratch_ + staged.offset, staged.pitch,
                             window->first, stride_of(pass_, staged, staged.lanes), window->lanes,
                             window->rows);
    if (staged.role != Role::Scratch) ++window;
  }
}

}  // namespace sinter::runtime
