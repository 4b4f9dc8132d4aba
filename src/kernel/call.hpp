// How a kernel is called. Native code depends on this layout, so a change here needs a new
// kGeneratorVersion.
#pragma once

#include <cstdint>

namespace sinter::kernel {

/// Changes whenever native code made earlier would no longer fit or no longer give the same bits.
inline constexpr uint32_t kGeneratorVersion = 1;

/// The data is larger than the cache: outputs may bypass it, and inputs are worth prefetching.
/// The kernel orders such stores before it returns.
inline constexpr uint64_t kStreaming = 1;
/// An output is also an input, so its lines are in the cache and must not bypass it.
inline constexpr uint64_t kInPlace = 2;

struct Call {
  /// For each operand the address of position 0, or the number that a Position starts from. An
  /// address is aligned to the element's size only.
  const uint64_t* bases;
  const uint64_t* scalars;
  const int64_t* extents;  ///< for each axis
  /// In elements, `[operand * axis_count + axis]`. Those that the program fixes are here too.
  const int64_t* strides;
  const void* const* helpers;  ///< math::helper_table(), for rare slow cases
  int64_t* fault_values;       ///< room for kMaxFaults
  uint64_t hints;              ///< kStreaming and kInPlace, which never change a result
};

/// Returns the bits of the Faults that happened.
using Entry = uint64_t (*)(const Call*);

}  // namespace sinter::kernel
