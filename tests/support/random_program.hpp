#pragma once

#include <cstdint>

#include "support/trial.hpp"

namespace sinter::test {

/// A valid program whose results are fully defined, and a call of it. Between them the seeds cover
/// every primitive, type, stride class and way of nesting loops.
Launch random_program(uint64_t seed);

}  // namespace sinter::test
