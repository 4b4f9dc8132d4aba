// The ways to launch a sweep that differ in speed from one machine to another, and never in bits.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sinter::runtime {

/// Each is one setting of a knob: of the stores, the prefetching, the tiles or the threads. The
/// disk cache holds these numbers.
enum class Option : uint8_t {
  PrefetchedStores,
  PlainStores,
  StreamingStores,  ///< they bypass the cache
  NoPrefetch,
  PrefetchAhead,  ///< each input, at a fixed distance
  PrefetchPages,  ///< each input, from several pages at once
  LargeTiles,     ///< of transposed operands
  LowTiles,
  NarrowTiles,
  SmallTiles,  ///< both low and narrow
  AllThreads,
  HalfTheThreads,
  OneThread,
};
inline constexpr int kOptionCount = static_cast<int>(Option::OneThread) + 1;

/// A set of them, with a bit for each.
using Options = uint32_t;

template <class... Each>
constexpr Options options(Each... each) {
  return (Options{0} | ... | (Options{1} << static_cast<int>(each)));
}

/// All settings of the knob that `option` sets.
Options knob_of(Option option);

/// "streaming-stores", as SINTER_TUNE spells it.
const char* name_of(Option option);
std::optional<Option> option_named(std::string_view name);
/// The names, separated by commas.
std::string names_of(Options set);

/// One option for each knob.
class Variant {
 public:
  bool has(Option option) const { return chosen_ & options(option); }
  Options chosen() const { return chosen_; }
  /// With each of `set` in the place of its knob's present setting.
  Variant with(Options set) const;

  /// For kernel::Call.
  uint64_t hints() const;
  int threads_of(int allowed) const;

  bool operator==(const Variant&) const = default;

 private:
  Options chosen_ =
      options(Option::PrefetchedStores, Option::NoPrefetch, Option::LargeTiles, Option::AllThreads);
};

}  // namespace sinter::runtime
