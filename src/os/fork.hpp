// The order in which a fork brings the library to rest.
#pragma once

#include <pthread.h>

namespace sinter::os {

/// Priorities for the constructors that call `at_fork`. A fork prepares the highest first, and
/// work that one part waits for may still need the parts below it.
enum ForkOrder { kForkProfile = 201, kForkPool, kForkCompiler, kForkBlas, kForkGraph };

/// Any of the three may be null.
inline void at_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

}  // namespace sinter::os
