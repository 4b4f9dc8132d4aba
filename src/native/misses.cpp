#include "native/misses.hpp"

#include <algorithm>
#include <sinter/bundles.hpp>

#include "kernel/serialize.hpp"
#include "native/bundles.hpp"
#include "native/key.hpp"
#include "native/process.hpp"
#include "support/log.hpp"

namespace sinter {
namespace native {
namespace {

constexpr size_t kMaxMisses = 1000;

struct Miss {
  Key key;
  Bytes program;
  Explainer explainer;

  std::string reason() const {
    return explainer ? explainer() : summary_of(kernel::deserialize(program));
  }
};

// Oldest first.
using Misses = std::vector<Miss>;

void keep(Miss miss) {
  Misses& misses = the<Misses>();
  const Lock lock = lock_state();
  if (misses.size() < kMaxMisses && !std::ranges::count(misses, miss.key, &Miss::key))
    misses.push_back(std::move(miss));
}

Misses kept_misses() {
  const Misses& misses = the<Misses>();
  const Lock lock = lock_state();
  return misses;
}

}  // namespace

void note_miss(ByteSpan program, const Explainer* explainer) {
  Miss miss{key_of(program), {program.begin(), program.end()}, explainer ? *explainer : nullptr};
  if (is_logging())
    log_event("kernel {}: bundle miss for {}: {}", miss.key, isa_name(active_isa()), miss.reason());
  keep(std::move(miss));
  warn_of_outdated_bundles();
}

}  // namespace native

std::vector<BundleMiss> bundle_misses() {
  std::vector<BundleMiss> misses;
  for (const native::Miss& miss : native::kept_misses())
    if (!native::bundled_code(miss.program, active_isa()))
      misses.push_back(
          {to_text(miss.key), to_text(kernel::deserialize(miss.program)), miss.reason()});
  return misses;
}

}  // namespace sinter
