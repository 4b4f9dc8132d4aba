// The profiles that are on: the user's Profile objects, and that of SINTER_PROFILE.
#pragma once

#include <atomic>

#include "profile/event.hpp"

namespace sinter::profile {

/// How many there are, on all threads.
inline constinit std::atomic<int> listener_count{0};

[[gnu::cold]] bool is_thread_watched();

/// Whether this thread's work is timed. With no profile anywhere, it costs one load and one branch.
inline bool is_on() {
  return listener_count.load(std::memory_order_relaxed) > 0 && is_thread_watched();
}

/// Gives `event` to each profile that watches this thread.
void record(const Event& event);

}  // namespace sinter::profile
