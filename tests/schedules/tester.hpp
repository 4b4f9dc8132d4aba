// Random programs on threads that share tensors.
#pragma once

#include <cstdint>
#include <string>

namespace sinter::test {

enum class Timing { Scheduled, Free };

/// Runs the seed's program. If a value was wrong, it returns the statements in their order.
std::string find_race(uint64_t seed, Timing timing);

/// The statements so far of the program that is running, for a report on a crash.
std::string statements_so_far();

}  // namespace sinter::test
