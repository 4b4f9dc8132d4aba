// The stable sort of keys that everything else here uses.
//
// A long segment is *split*: its items are dealt out to buckets, which are segments again. Short
// segments wait until there is one for each vector lane, and go through the sorting network
// together. What the network sorts is a 32-bit word for each item: the leading bits of its key, and
// below them its place in the segment. That makes it stable, and as quick for wide keys as for
// narrow ones. Items whose leading bits tie form a new segment, whose bounds are closer.
//
// Each step settles some bits of the keys, so no input takes more than linear time.
#pragma once

#include <array>
#include <bit>

#include "sort/items.hpp"
#include "support/tuning.hpp"

namespace sinter::sorting {

class Sorter {
 public:
  /// Items that belong at other places than `wanted` may be lost.
  Sorter(const Items& items, const Places& wanted) : items_(items), wanted_(wanted) {}
  ~Sorter();

  /// Starts on a row, which is one of `rows` like it.
  void add(const Segment& row, size_t rows);
  /// Sorts all that was added. Threads share the buckets of the rows that were split.
  void finish(int threads = 1);

 private:
  // Segments for a network of one size.
  using Batch = Segments;

  void take(const Segment& segment, size_t longest);
  void split(Segment segment);
  void run(Batch& batch);

  const Items& items_;
  const Places& wanted_;
  Buckets buckets_;
  Segments waiting_;
  // For networks of kGroup vectors, twice as many, and so on.
  std::array<Batch, std::bit_width(tuning::kLongestInLanes / kGroup)> batches_;
};

}  // namespace sinter::sorting
