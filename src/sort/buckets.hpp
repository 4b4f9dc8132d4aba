// Plans how a long segment is dealt out to buckets of about equal size.
//
// Real keys are far from uniform, so one digit would make buckets of very different sizes. Hence
// the digit is a long one, its histogram is counted first, and neighbouring bins are then joined.
#pragma once

#include <span>

#include "sort/places.hpp"
#include "sort/segment.hpp"

namespace sinter::sorting {

class Buckets {
 public:
  /// Clears the histogram for `whole`, whose bounds should be tight.
  Digit start(const Segment& whole);

  /// For each digit: before `join`, the number of items, which the caller counts. Afterwards, their
  /// bucket, or 0 if they are not wanted.
  std::span<size_t> bins() { return bins_; }

  /// Makes the buckets, and appends each to `segments`.
  void join(const Segment& whole, Digit digit, const Places& wanted, Segments& segments);

  /// For each bucket, where its next item goes within the whole.
  std::span<size_t> cursors() { return cursors_; }

 private:
  runtime::PooledVector<size_t> bins_, cursors_;
};

}  // namespace sinter::sorting
