// How a kernel is called. Native code depends on this layout, so a change here needs a new
// kGeneratorVersion.
#pragma once

#include <cstdint>

namespace sinter::kernel {

/// Changes whenever native code made earlier would no longer fit or no longer give the same bits.
inline constexpr uint32_t kGeneratorVersion = 1;

/// Outputs may bypass the cache. The kernel orders such stores before it returns. Native code from
/// release 0.1 also prefetches under this hint, and knows none of those that follow kInPlace.
inline constexpr uint64_t kBypassCache = 1;
/// An output is also an input, so its lines are in the cache and must not bypass it.
inline constexpr uint64_t kInPlace = 2;
/// Inputs are worth prefetching; and with the second hint too, from several pages at once.
inline constexpr uint64_t kPrefetch = 4, kSeveralPages = 8;
/// The lines that outputs go to through the cache are not worth prefetching.
inline constexpr uint64_t kPlainStores = 16;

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
  uint64_t hints;              ///< those above, which never change a result
};

/// Returns the bits of the Faults that happened.
using Entry = uint64_t (*)(const Call*);

}  // namespace sinter::kernel
