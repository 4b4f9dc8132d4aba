#include "runtime/variant.hpp"

#include <algorithm>

#include "kernel/call.hpp"

namespace sinter::runtime {
namespace {

using enum Option;

constexpr const char* kNames[kOptionCount] = {
    "prefetched-stores", "plain-stores",     "streaming-stores", "no-prefetch",  "prefetch-ahead",
    "prefetch-pages",    "large-tiles",      "low-tiles",        "narrow-tiles", "small-tiles",
    "all-threads",       "half-the-threads", "one-thread"};

constexpr Options kKnobs[] = {options(PrefetchedStores, PlainStores, StreamingStores),
                              options(NoPrefetch, PrefetchAhead, PrefetchPages),
                              options(LargeTiles, LowTiles, NarrowTiles, SmallTiles),
                              options(AllThreads, HalfTheThreads, OneThread)};

}  // namespace

Options knob_of(Option option) {
  return *std::ranges::find_if(kKnobs, [&](Options knob) { return knob & options(option); });
}

const char* name_of(Option option) { return kNames[static_cast<int>(option)]; }

std::optional<Option> option_named(std::string_view name) {
  const auto found = std::ranges::find(kNames, name);
  return found == std::end(kNames) ? std::nullopt : std::optional(Option(found - kNames));
}

std::string names_of(Options set) {
  std::string names;
  for (int i = 0; i < kOptionCount; ++i)
    if (set & options(i)) names.append(names.empty() ? "" : ",").append(kNames[i]);
  return names;
}

Variant Variant::with(Options set) const {
  Variant result = *this;
  for (const Options knob : kKnobs)
    if (const Options given = set & knob)
      result.chosen_ = (result.chosen_ & ~knob) | (given & -given);
  return result;
}

uint64_t Variant::hints() const {
  return (has(StreamingStores) ? kernel::kBypassCache : 0) |
         (has(PlainStores) ? kernel::kPlainStores : 0) | (has(NoPrefetch) ? 0 : kernel::kPrefetch) |
         (has(PrefetchPages) ? kernel::kSeveralPages : 0);
}

int Variant::threads_of(int allowed) const {
  return has(OneThread) ? 1 : has(HalfTheThreads) ? (allowed + 1) / 2 : allowed;
}

}  // namespace sinter::runtime
