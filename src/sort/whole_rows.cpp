// Sorts by the first column, then whatever ties there by the second, and so on.
#include <span>

#include "sort/keys.hpp"
#include "sort/rank.hpp"
#include "sort/sorter.hpp"

namespace sinter::sorting {
namespace {

using Item = Indexed<uint64_t>;

// Gives the items the keys of their rows in `column`.
Bounds load_keys(const Rows& rows, size_t column, std::span<const Item> from, Item* to) {
  Extremes<uint64_t> extremes;
  with_keys(rows.dtype, false, [&]<class Bits>(Keys<Bits> keys) {
    const Bits* elements = static_cast<const Bits*>(rows.elements) + column;
    for (const Item& item : from) {
      const uint64_t key = keys(elements[item.index * rows.length]);
      *to++ = {key, item.index};
      extremes.include(key);
    }
  });
  return extremes.bounds();
}

// The runs of several equal keys within these segments.
Segments ties_in(const Segments& segments, const Item* sorted) {
  Segments ties;
  for (const Segment& segment : segments) {
    const size_t stop = segment.first + segment.count;
    for (size_t first = segment.first, end = first; first < stop; first = end) {
      while (end < stop && sorted[end].key == sorted[first].key) ++end;
      if (end - first > 1) ties.push_back({first, end - first, {}});
    }
  }
  return ties;
}

}  // namespace

void rank_whole_rows(const Rows& rows, int64_t* indices) {
  const ItemsOf<Item> items(rows.count);
  for (size_t r = 0; r < rows.count; ++r) items.sorted()[r] = {0, r};

  const Places all(0, rows.count);
  Sorter sorter(items, all);
  Segments tied{{0, rows.count, {}}};
  for (size_t column = 0; column < rows.length && !tied.empty(); ++column) {
    for (Segment& segment : tied) {
      segment.bounds = load_keys(rows, column, {items.sorted() + segment.first, segment.count},
                                 items.unsorted() + segment.first);
      sorter.add(segment, tied.size());
    }
    sorter.finish();
    tied = ties_in(tied, items.sorted());
  }
  for (size_t r = 0; r < rows.count; ++r)
    indices[r] = static_cast<int64_t>(items.sorted()[r].index);
}

}  // namespace sinter::sorting
