#pragma once

#include <cstdint>

#include "differential/generator.hpp"

namespace sinter::test {

/// Writes the long script of `seed` into `made`. It evaluates nothing, so `made.expected` has no
/// elements.
void generate_long(uint64_t seed, Case& made);

}  // namespace sinter::test
