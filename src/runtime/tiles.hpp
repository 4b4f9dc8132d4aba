// Runs a sweep tile by tile: for threads, for transposed inputs, and so that a long run can change
// over to native code.
#pragma once

#include "runtime/launch.hpp"
#include "runtime/variant.hpp"

namespace sinter::runtime {

struct Means {
  kernel::Entry native;  ///< null to interpret
  int threads;
  Variant variant;
};

/// Returns whether native code had taken over by the end.
bool run_in_tiles(const Sweep& sweep, const Means& means, const uint64_t* arguments, uint64_t hints,
                  Faults& faults);

}  // namespace sinter::runtime
