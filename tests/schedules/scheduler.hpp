// Runs threads one at a time, and changes between them where a seed says.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace sinter::test {

using Threads = std::vector<std::function<void()>>;

/// Runs each function on a thread of its own, and returns when all have ended. If they only wait
/// for each other, it aborts.
void run_scheduled(uint64_t seed, const Threads& threads);

/// The same, at the same time and as the system pleases. That is what TSan needs to see.
void run_freely(const Threads& threads);

/// Another thread may run now. Outside `run_scheduled` these do nothing.
void before_step();
/// Here that is likely, as it is during a kernel.
void before_long_step();

/// This thread cannot go on until another has.
void let_others_run();

/// Forks, and returns whether `check` holds in the child, without its crashing or hanging.
bool holds_in_child(const std::function<bool()>& check);

}  // namespace sinter::test
