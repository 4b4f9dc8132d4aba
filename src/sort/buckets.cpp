#include "sort/buckets.hpp"

#include <utility>

#include "sort/network.hpp"
#include "support/tuning.hpp"

namespace sinter::sorting {
namespace {

// A short segment should still give two buckets to each lane of the network.
size_t bucket_size_for(size_t count) {
  return std::clamp(count / (2 * kLanes), tuning::kSmallestBucket,
                    std::max(tuning::kBucketSize, count / tuning::kMostBuckets));
}

}  // namespace

Digit Buckets::start(const Segment& whole) {
  const Digit digit(whole.bounds,
                    std::min(width_of(whole.count / tuning::kItemsPerBin), tuning::kMostDigitBits));
  bins_.assign(digit(whole.bounds.highest) + 1, 0);
  cursors_.assign(1, 0);
  return digit;
}

void Buckets::join(const Segment& whole, Digit digit, const Places& wanted, Segments& segments) {
  // A bin of equal keys is sorted as long as it stays alone.
  const size_t room = digit.is_whole() ? 0 : bucket_size_for(whole.count);
  for (size_t bin = 0, offset = 0, count = 0; bin < bins_.size(); offset += count) {
    const size_t first = bin++;
    count = std::exchange(bins_[first], 0);
    if (count == 0 || !wanted.any_among(whole.place + offset, count)) continue;

    const size_t bucket = bins_[first] = cursors_.size();
    size_t last = first;
    for (; bin < bins_.size() && count + bins_[bin] <= room; ++bin) {
      last = bins_[bin] > 0 ? bin : last;
      count += std::exchange(bins_[bin], bucket);
    }
    const Bounds bounds{digit.first_key(first), last + 1 < bins_.size()
                                                    ? digit.first_key(last + 1) - 1
                                                    : whole.bounds.highest};
    cursors_.push_back(offset);
    segments.push_back(
        {whole.first + offset, count, bounds, whole.place + offset, !whole.is_across});
  }
}

}  // namespace sinter::sorting
