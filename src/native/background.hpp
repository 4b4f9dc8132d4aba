// The thread that compiles. It exists only while there is work.
#pragma once

#include <functional>

namespace sinter::native {

/// The name of a row in the profile.
inline constexpr const char* kWaitingForCompiler = "waiting for the compiler";

/// Runs `job`, which must not throw, after those that came before. Returns false, and drops it, if
/// too many are waiting, no thread can be started, or the process is exiting.
bool run_in_background(std::function<void()> job);

/// For exit: takes no more jobs, and waits a bounded time for those that it has. Unless their work
/// `outlives_process`, it only lets the running one end.
void wind_down_background(bool outlives_process);

}  // namespace sinter::native
