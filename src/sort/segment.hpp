// What the Sorter keeps track of, whatever the type of its items.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "runtime/allocator.hpp"

namespace sinter::sorting {

inline int width_of(uint64_t number) { return static_cast<int>(std::bit_width(number)); }

/// No key is outside them.
struct Bounds {
  uint64_t lowest, highest;
};

/// Finds the bounds of some keys in their own width, which fills vectors best.
template <class Key>
class Extremes {
 public:
  void include(Key key) {
    lowest_ = std::min(lowest_, key);
    highest_ = std::max(highest_, key);
  }
  Bounds bounds() const { return {lowest_, highest_}; }

 private:
  Key lowest_ = static_cast<Key>(~Key{0}), highest_ = 0;
};

/// The leading bits in which keys within some bounds can differ.
struct Digit {
  Digit(Bounds bounds, int bits)
      : lowest(bounds.lowest), shift(std::max(width_of(bounds.highest - lowest) - bits, 0)) {}

  uint64_t operator()(uint64_t key) const { return (key - lowest) >> shift; }
  uint64_t first_key(uint64_t digit) const { return lowest + (digit << shift); }
  /// Whether it tells all keys apart.
  bool is_whole() const { return shift == 0; }

  uint64_t lowest;
  int shift;
};

/// Items that belong next to each other, but may not be in order yet.
struct Segment {
  size_t first, count;
  Bounds bounds;
  size_t place = 0;        ///< where it starts in its row
  bool is_across = false;  ///< its items are now in the second of the two arrays
};

using Segments = runtime::PooledVector<Segment>;

}  // namespace sinter::sorting
