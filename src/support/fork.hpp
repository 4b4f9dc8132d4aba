// The order in which a fork brings the library to rest.
#pragma once

namespace sinter {

/// Priorities for the constructors that call pthread_atfork. A fork prepares the highest first, and
/// work that one part waits for may still need the parts below it.
enum ForkOrder { kForkProfile = 201, kForkPool, kForkCompiler, kForkBlas, kForkGraph };

}  // namespace sinter
