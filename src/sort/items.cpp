#include "sort/items.hpp"

#include <algorithm>

#include "sort/vectors.hpp"
#include "support/tuning.hpp"

namespace sinter::sorting {
namespace {

template <class Item>
Bounds bounds_of(std::span<Item> items) {
  return in_vectors([items] {
    Extremes<typename Item::Key> extremes;
    for (const Item& item : items) extremes.include(item.key);
    return extremes.bounds();
  });
}

template <class Item>
void insertion_sort(std::span<Item> items) {
  for (size_t next = 1; next < items.size(); ++next) {
    const Item item = items[next];
    size_t hole = next;
    for (; hole > 0 && items[hole - 1].key > item.key; --hole) items[hole] = items[hole - 1];
    items[hole] = item;
  }
}

}  // namespace

template <class Item>
ItemsOf<Item>::ItemsOf(size_t count) : count_(count), memory_(2 * count * sizeof(Item)) {}

template <class Item>
ItemsOf<Item>::~ItemsOf() = default;

template <class Item>
std::optional<Bounds> ItemsOf<Item>::bounds_unless_sorted(const Segment& segment) const {
  if (std::ranges::is_sorted(source(segment), {}, &Item::key)) return std::nullopt;
  return bounds_of(source(segment));
}

template <class Item>
void ItemsOf<Item>::settle(const Segment& segment) const {
  if (!segment.is_across) std::ranges::copy(source(segment), target(segment).begin());
}

template <class Item>
void ItemsOf<Item>::count(const Segment& segment, Digit digit, Buckets& buckets) const {
  const std::span bins = buckets.bins();
#pragma GCC unroll 2
  for (const Item& item : source(segment)) ++bins[digit(item.key)];
}

template <class Item>
void ItemsOf<Item>::deal(const Segment& segment, Digit digit, Buckets& buckets) const {
  const std::span bins = buckets.bins(), cursors = buckets.cursors();
  const std::span to = target(segment);
#pragma GCC unroll 2
  for (const Item item : source(segment))
    if (const size_t bucket = bins[digit(item.key)]) to[cursors[bucket]++] = item;
}

template <class Item>
void ItemsOf<Item>::pack(std::span<const Segment> segments, int place_bits, Words* words) const {
  const uint64_t unit = uint64_t{1} << place_bits;
  for (size_t lane = 0; lane < segments.size(); ++lane) {
    const std::span from = source(segments[lane]);
    const Digit digit(segments[lane].bounds, kWordBits - place_bits);
#pragma GCC unroll 4
    for (size_t i = 0, count = from.size(); i < count; ++i)
      words[i][lane] = static_cast<uint32_t>(digit(from[i].key) * unit + i);
  }
}

template <class Item>
void ItemsOf<Item>::unpack(std::span<const Segment> segments, int place_bits,
                           const Words* words) const {
  const uint32_t mask = (uint32_t{1} << place_bits) - 1;
  for (size_t lane = 0; lane < segments.size(); ++lane) {
    const std::span from = source(segments[lane]), to = target(segments[lane]);
#pragma GCC unroll 4
    for (size_t i = 0, count = to.size(); i < count; ++i) to[i] = from[words[i][lane] & mask];
    if (segments[lane].is_across) std::ranges::copy(to, from.begin());
  }
}

template <class Item>
void ItemsOf<Item>::break_ties(const Segment& segment, Digit digit, Segments& unsorted) const {
  const std::span items = in(true, segment);
  for (size_t end = 1; end < items.size(); ++end) {
    if (items[end - 1].key <= items[end].key) continue;
    const uint64_t tie = digit(items[end].key);
    size_t first = end;
    while (first > 0 && digit(items[first - 1].key) == tie) --first;
    while (end < items.size() && digit(items[end].key) == tie) ++end;
    const std::span run = items.subspan(first, end - first);
    if (run.size() <= tuning::kFewTies)
      insertion_sort(run);
    else
      unsorted.push_back(
          {segment.first + first, run.size(), bounds_of(run), segment.place + first, true});
  }
}

template class ItemsOf<Bare<uint32_t>>;
template class ItemsOf<Bare<uint64_t>>;
template class ItemsOf<Indexed<uint32_t>>;
template class ItemsOf<Indexed<uint64_t>>;

}  // namespace sinter::sorting
