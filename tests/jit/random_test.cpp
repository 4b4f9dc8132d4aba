#include <algorithm>
#include <cstdlib>

#include "jit/native.hpp"
#include "support/random_program.hpp"

namespace sinter::test {
namespace {

uint64_t setting(const char* name, uint64_t fallback) {
  const char* text = std::getenv(name);
  return text ? std::strtoull(text, nullptr, 10) : fallback;
}

TEST_P(EveryIsa, RandomProgramsAgreeWithTheReference) {
  const uint64_t count = setting("SINTER_TEST_PROGRAMS", 30);
  const uint64_t first = setting("SINTER_TEST_SEED", count * static_cast<int>(GetParam()));
  for (uint64_t seed = first; seed < first + count; ++seed) {
    SCOPED_TRACE(seed);
    const Trial trial(random_program(seed));
    ASSERT_TRUE(Native(trial.program(), GetParam()).agrees(trial));
  }
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(Jit, EveryIsa, testing::ValuesIn(kIsas), [](const auto& info) {
  std::string name = isa_name(info.param);
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace sinter::test
