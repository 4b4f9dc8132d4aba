#include "interpreter/registers.hpp"

#include <algorithm>
#include <bit>

#include "support/tuning.hpp"

namespace sinter::interpreter {

static_assert(tuning::kMinInterpreterBlockLanes % kernel::kAccumulators == 0 &&
              tuning::kMinInterpreterBlockLanes % kWidestVector == 0);

Cell Registers::new_cell(uint64_t bits) {
  code_.image.push_back(bits);
  return code_.arguments.end + static_cast<Cell>(code_.image.size()) - 1;
}

// The register that was read last is the likeliest to be in the cache.
Cell Registers::take(int size, kernel::Id from, kernel::Id until) {
  Register* best = nullptr;
  for (Register& candidate : registers_)
    if (candidate.size == size && candidate.until < from &&
        (!best || candidate.until > best->until))
      best = &candidate;
  if (!best) best = &registers_.emplace_back(Register{new_cell(), size, until});
  best->until = until;
  return best->cell;
}

Cell Registers::take_accumulators() { return accumulators_.emplace_back(new_cell()); }

void Registers::release_all() {
  for (Register& held : registers_) held.until = kernel::kNone;
}

void Registers::place(Cell cell, size_t offset) {
  code_.image[cell - code_.arguments.end] = offset;
  code_.registers.push_back(cell);
}

// The ragged body's registers are counted, so operands that are used in place are too.
int64_t Registers::lay_out(uint64_t fewest_lanes) {
  uint64_t lane_bytes = 0;
  for (const Register& held : registers_) lane_bytes += held.size;
  const uint64_t fitting =
      std::bit_floor(tuning::kInterpreterBlockBytes / std::max<uint64_t>(lane_bytes, 1));
  const uint64_t lanes = std::clamp(fitting, fewest_lanes, tuning::kMaxInterpreterBlockLanes);

  size_t offset = 0;
  for (const Cell cell : accumulators_) {
    place(cell, offset);
    offset += kernel::kAccumulators * sizeof(uint64_t);
  }
  for (const Register& held : registers_) {
    place(held.cell, offset);
    offset += (lanes + kSpareLanes) * held.size;
  }
  code_.register_bytes = std::max(code_.register_bytes, offset);
  registers_.clear();
  accumulators_.clear();
  return static_cast<int64_t>(lanes);
}

}  // namespace sinter::interpreter
