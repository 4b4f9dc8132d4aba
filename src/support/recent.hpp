#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>

namespace sinter {

/// Adds a word to a hash for `Recent`. It takes two cycles, and leaves the scrambling to the end.
constexpr uint64_t mix(uint64_t hash, uint64_t word) { return std::rotl(hash, 11) + word; }

/// A set-associative table of at most `capacity` entries, for one thread.
template <class Entry, size_t capacity, class Owner = std::unique_ptr<Entry>>
class Recent {
 public:
  template <class Matches>
  Entry* find(uint64_t hash, Matches matches) {
    Way* ways = set_of(hash);
    for (size_t i = 0; i < kWays && ways[i].entry; ++i) {
      if (ways[i].hash != hash || !matches(*ways[i].entry)) continue;
      if (i > 0) std::swap(ways[i - 1], ways[i]);
      return ways[i > 0 ? i - 1 : 0].entry.get();
    }
    return nullptr;
  }

  /// It may take the place of the set's least used entry.
  Entry& insert(uint64_t hash, Owner entry) {
    Way* ways = set_of(hash);
    std::move_backward(ways, ways + kWays - 1, ways + kWays);
    ways[0] = {hash, std::move(entry)};
    return *ways[0].entry;
  }

 private:
  static constexpr size_t kWays = 8, kSets = capacity / kWays;
  static_assert(std::has_single_bit(kSets));

  struct Way {
    uint64_t hash = 0;
    Owner entry;
  };

  Way* set_of(uint64_t hash) {
    return &ways_[((hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> (64 - std::countr_zero(kSets))) *
                  kWays];
  }

  Way ways_[capacity];
};

}  // namespace sinter
