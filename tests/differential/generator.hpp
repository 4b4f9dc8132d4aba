#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "differential/machine.hpp"
#include "differential/script.hpp"

namespace sinter::test {

/// A script with what it does op by op.
struct Case {
  int64_t most_elements = 0;
  Script script;
  std::vector<Outcome> expected;
};

/// Writes the script of `seed` into `made`, running each statement op by op as it goes. Its
/// tensors have up to about 2 to the power `scale` elements; without one, the seed picks it.
void generate(uint64_t seed, Case& made, std::optional<int> scale = {});

}  // namespace sinter::test
