#include "sort/sorter.hpp"

#include <algorithm>

#include "runtime/sharing.hpp"

namespace sinter::sorting {

Sorter::~Sorter() = default;

void Sorter::add(const Segment& row, size_t rows) {
  take(row, rows < kLanes / 2 ? tuning::kLongestAlone : tuning::kLongestInLanes);
}

void Sorter::finish(int threads) {
  if (threads > 1) {
    runtime::share_out(std::ssize(waiting_), threads, [&](int64_t first, int64_t end) {
      Sorter share(items_, wanted_);
      share.waiting_.assign(waiting_.begin() + first, waiting_.begin() + end);
      share.finish();
    });
    waiting_.clear();
  }
  do {
    while (!waiting_.empty()) {
      const Segment segment = waiting_.back();
      waiting_.pop_back();
      take(segment, tuning::kLongestInLanes);
    }
    for (Batch& batch : batches_)
      if (!batch.empty()) run(batch);
  } while (!waiting_.empty());
}

void Sorter::take(const Segment& segment, size_t longest) {
  if (segment.count == 1 || segment.bounds.lowest == segment.bounds.highest)
    return items_.settle(segment);
  if (segment.count > longest) return split(segment);
  Batch& batch = batches_[width_of((segment.count - 1) / kGroup)];
  batch.reserve(kLanes);
  batch.push_back(segment);
  if (batch.size() == kLanes) run(batch);
}

void Sorter::split(Segment segment) {
  const std::optional<Bounds> bounds = items_.bounds_unless_sorted(segment);
  if (!bounds) return items_.settle(segment);
  segment.bounds = *bounds;
  const Digit digit = buckets_.start(segment);
  items_.count(segment, digit, buckets_);
  buckets_.join(segment, digit, wanted_, waiting_);
  items_.deal(segment, digit, buckets_);
}

void Sorter::run(Batch& batch) {
  Words counts{};
  std::ranges::transform(batch, counts.begin(), &Segment::count);
  const uint32_t used = std::ranges::max(counts);
  const int place_bits = width_of((used - 1) | (kGroup - 1));

  const runtime::Buffer memory(sizeof(Words) << place_bits);
  const std::span words(reinterpret_cast<Words*>(memory.data()), size_t{1} << place_bits);
  clear_lanes(words);
  items_.pack(batch, place_bits, words.data());
  sort_lanes(words, used);
  items_.unpack(batch, place_bits, words.data());

  const Words tied = ties_in_lanes(words.first(used), counts, place_bits);
  for (size_t lane = 0; lane < batch.size(); ++lane) {
    if (!tied[lane]) continue;
    const Digit digit(batch[lane].bounds, kWordBits - place_bits);
    if (!digit.is_whole()) items_.break_ties(batch[lane], digit, waiting_);
  }
  batch.clear();
}

}  // namespace sinter::sorting
