// Cuts a sweep into tiles: for threads, for transposed inputs, and so that a long run can change
// over to native code.
#pragma once

#include "runtime/launch.hpp"

namespace sinter::runtime {

/// Returns whether native code had taken over by the end.
bool run_in_tiles(const Sweep& sweep, kernel::Entry native, const uint64_t* arguments,
                  uint64_t hints, Faults& faults);

}  // namespace sinter::runtime
