#include "runtime/tiling.hpp"

#include <algorithm>

#include "support/integers.hpp"
#include "support/tuning.hpp"

namespace sinter::runtime {
namespace {

int64_t shrunk(int64_t most, bool shrinks) {
  return shrinks ? std::min(most, round_up(most / tuning::kTileShrinking + 1, tuning::kLanes))
                 : most;
}

}  // namespace

Tiling::Tiling(const Sweep& sweep, Variant variant, int64_t wanted, int64_t grain)
    : sweep_(sweep),
      columns_(static_cast<int>(sweep.outer_extents.size()) + 1),
      rows_(columns_ - 1) {
  const bool is_small = variant.has(Option::SmallTiles);
  const int64_t most_rows = shrunk(choose_rows(), is_small || variant.has(Option::LowTiles)),
                most_columns =
                    shrunk(sweep.most_columns, is_small || variant.has(Option::NarrowTiles));
  int64_t others = 1;
  for (int dimension = 0; dimension < columns_; ++dimension)
    if (dimension != rows_) others *= extent(dimension);
  const int64_t pieces = ceil_div(wanted, others), all_rows = extent(rows_),
                all_columns = extent(columns_);
  height_ = std::min(most_rows, round_up(ceil_div(all_rows, pieces),
                                         most_rows < INT64_MAX ? tuning::kStagedRowGrain : 1));
  width_ =
      std::min(most_columns, round_up(ceil_div(all_columns, ceil_div(pieces, all_rows)), grain));
  count_ = others * ceil_div(all_rows, height_) * ceil_div(all_columns, width_);
}

// The program must not have assumed other strides.
bool Tiling::can_be_rows(int dimension) const {
  const std::vector<kernel::Operand>& operands = sweep_.kernel->program().operands;
  for (size_t i = 0; i < operands.size(); ++i)
    if (const kernel::Stride known = operands[i].strides[0];
        known != kernel::kAnyStride && known != stride(i, dimension))
      return false;
  return true;
}

// Returns the most that a tile may have. A strip stays in the first-level cache while the tiles of
// the dimensions inside it fill it in.
int64_t Tiling::choose_rows() {
  int64_t most = sweep_.most_rows;
  double bytes = sweep_.bytes;
  for (const int64_t outer : sweep_.outer_extents) bytes /= static_cast<double>(outer);
  if (!sweep_.staged.empty() || bytes > tuning::kBytesWorthACall) return most;
  auto best = static_cast<double>(extent(rows_));
  for (int dimension = rows_; dimension-- > 0; bytes *= static_cast<double>(extent(dimension))) {
    const double fitting =
        std::min(static_cast<double>(extent(dimension)), tuning::kRowStripBytes / bytes);
    if (fitting < 2 * best || !can_be_rows(dimension)) continue;
    best = fitting;
    most = static_cast<int64_t>(fitting);
    rows_ = dimension;
  }
  return most;
}

}  // namespace sinter::runtime
