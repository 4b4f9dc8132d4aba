// What the operating system tells of the machine.
#pragma once

#include <cstdint>
#include <string>

namespace sinter::native {

/// The data caches of one core, in bytes.
struct Caches {
  int64_t own;     ///< the second level
  int64_t shared;  ///< the last level, as far as this core can use it
};

/// From a folder like /sys/devices/system/cpu/cpu0/cache. What that lacks gets a usual size.
Caches caches_in(const std::string& folder);

/// Those of the core that first asks. `sysconf` would add up all of a socket's caches.
const Caches& host_caches();

/// A hash that machines share if they have one model of CPU, with the same features and caches.
uint64_t host_kind();

}  // namespace sinter::native
