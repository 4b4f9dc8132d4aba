// Takes rows a block at a time: their elements become items, the Sorter orders those, and the
// wanted ones are written out. An item's index counts from the start of its block.
#include "sort/rank.hpp"

#include <algorithm>
#include <span>

#include "runtime/sharing.hpp"
#include "sort/candidates.hpp"
#include "sort/keys.hpp"
#include "sort/sorter.hpp"
#include "sort/vectors.hpp"
#include "support/integers.hpp"
#include "support/tuning.hpp"

namespace sinter::sorting {
namespace {

// Some rows, and where their results go.
struct Block : Rows {
  Order order;
  const Places& places;
  void* values;
  int64_t* indices;
  int threads = 1;

  size_t size() const { return count * length; }
  size_t results() const { return count * places.size(); }
  bool is_sorted_whole() const { return places.are_first() && places.size() == length; }
  bool is_thinned() const {
    return places.are_first() && order != Order::UnlessNan && thinning_pays(length, places.size());
  }

  Block part(size_t first, size_t rows) const {
    const auto bytes = static_cast<size_t>(element_size(dtype));
    Block block = *this;
    block.elements = static_cast<const char*>(elements) + first * length * bytes;
    block.count = rows;
    if (values) block.values = static_cast<char*>(values) + first * places.size() * bytes;
    if (indices) block.indices += first * places.size();
    return block;
  }
};

template <class Item>
constexpr bool kIsIndexed = sizeof(Item) > sizeof(Item::key);

// Calls `visit` with the block's Keys and elements, which fit an Item. Only an index may make one
// wider than it need be.
template <class Item, class Visit>
void with_elements(const Block& block, Visit visit) {
  with_keys(block.dtype, block.order == Order::Descending, [&]<class Bits>(Keys<Bits> keys) {
    constexpr size_t kNeeded = std::max(sizeof(Bits), sizeof(uint32_t));
    if constexpr (sizeof(Item::key) == kNeeded || (sizeof(Item::key) > kNeeded && kIsIndexed<Item>))
      visit(keys, static_cast<const Bits*>(block.elements));
  });
}

struct Encoded {
  Bounds bounds;
  bool is_lossy;  // some element's key would not give it back
};

template <class Item>
Encoded encode(const Block& block, Item* items) {
  Encoded encoded{};
  with_elements<Item>(block, [&]<class Bits>(Keys<Bits> keys, const Bits* elements) {
    encoded = in_vectors([=, size = block.size()] {
      Extremes<Bits> extremes;
      Bits lost = 0;
      for (size_t i = 0; i < size; ++i) {
        const Bits bits = elements[i], key = keys(bits);
        items[i].key = key;
        if constexpr (kIsIndexed<Item>) items[i].index = static_cast<typename Item::Key>(i);
        extremes.include(key);
        lost |= keys.is_lost(bits);
      }
      return Encoded{extremes.bounds(), lost != 0};
    });
  });
  return encoded;
}

// From here on, `wanted` has an item for each of the block's results.

template <class Item>
void decode_values(const Block& block, const Item* wanted) {
  with_elements<Item>(block, [&]<class Bits>(Keys<Bits> keys, const Bits*) {
    in_vectors([=, values = static_cast<Bits*>(block.values), size = block.results()] {
      for (size_t i = 0; i < size; ++i) values[i] = keys.element(static_cast<Bits>(wanted[i].key));
    });
  });
}

// Slower than decoding, as it jumps about in the rows.
template <class Item>
void look_up_values(const Block& block, const Item* wanted) {
  with_elements<Item>(block, [&]<class Bits>(Keys<Bits>, const Bits* elements) {
    std::transform(wanted, wanted + block.results(), static_cast<Bits*>(block.values),
                   [=](const Item& item) { return elements[item.index]; });
  });
}

template <class Item>
void write_indices(const Block& block, const Item* wanted) {
  in_vectors([=, indices = block.indices, size = block.results(), length = block.length,
              places = block.places.size()] {
    for (size_t first = 0, start = 0; first < size; first += places, start += length)
      for (size_t i = first; i < first + places; ++i)
        indices[i] = static_cast<int64_t>(wanted[i].index - start);
  });
}

template <class Item>
void let_nans_win(const Block& block, Item* wanted) {
  with_elements<Item>(block, [&](auto keys, const auto* elements) {
    for (size_t r = 0; r < block.count; ++r) {
      size_t i = r * block.length;
      const size_t end = i + block.length;
      while (i < end && !keys.is_nan(elements[i])) ++i;
      if (i == end) continue;
      for (Item& item : std::span(wanted + r * block.places.size(), block.places.size()))
        item.index = static_cast<typename Item::Key>(i);
    }
  });
}

template <class Item>
void write(const Block& block, Item* wanted, bool is_lossy) {
  if constexpr (kIsIndexed<Item>) {
    if (is_lossy && block.order == Order::UnlessNan) let_nans_win(block, wanted);
    if (block.indices) write_indices(block, wanted);
    if (is_lossy && block.values) return look_up_values(block, wanted);
  }
  if (block.values) decode_values(block, wanted);
}

// Writes the wanted ones among sorted rows, of which row `r` starts at `start_of(r)`.
template <class Item, class StartOf>
void pick(const Block& block, const Item* sorted, StartOf start_of, bool is_lossy) {
  const runtime::Buffer memory(block.results() * sizeof(Item));
  auto* const wanted = reinterpret_cast<Item*>(memory.data());
  for (size_t r = 0, next = 0; r < block.count; ++r)
    for (size_t i = 0; i < block.places.size(); ++i)
      wanted[next++] = sorted[start_of(r) + block.places[i]];
  write(block, wanted, is_lossy);
}

void sort_rows(const Block& block, const Items& items, Bounds bounds) {
  Sorter sorter(items, block.places);
  for (size_t r = 0; r < block.count; ++r)
    sorter.add({r * block.length, block.length, bounds}, block.count);
  sorter.finish(block.threads);
}

// Returns false, having written nothing, if the items are Bare and an element would be lost.
template <class Item>
bool rank_as(const Block& block) {
  const ItemsOf<Item> items(block.size());
  const auto [bounds, is_lossy] = encode(block, items.unsorted());
  if (is_lossy && !kIsIndexed<Item>) return false;
  sort_rows(block, items, bounds);
  if (block.is_sorted_whole())
    write(block, items.sorted(), is_lossy);
  else
    pick(block, items.sorted(), [&](size_t r) { return r * block.length; }, is_lossy);
  return true;
}

void rank_all(const Block& block) {
  const bool is_wide = element_size(block.dtype) == sizeof(uint64_t);
  if (!block.indices && (is_wide ? rank_as<Bare<uint64_t>> : rank_as<Bare<uint32_t>>)(block))
    return;
  if (is_wide || block.size() > UINT32_MAX)
    rank_as<Indexed<uint64_t>>(block);
  else
    rank_as<Indexed<uint32_t>>(block);
}

void rank_candidates(const Block& block) {
  const Candidates found =
      find_candidates(block, block.order == Order::Descending, block.places.size());
  const ItemsOf<Candidate> items(found.items.size());
  std::ranges::copy(found.items, items.unsorted());
  Sorter sorter(items, block.places);
  for (const Segment& row : found.rows) sorter.add(row, block.count);
  sorter.finish();
  pick(block, items.sorted(), [&](size_t r) { return found.rows[r].first; }, /*is_lossy=*/true);
}

}  // namespace

void rank(const Rows& rows, Order order, const Places& places, void* values, int64_t* indices) {
  Block all{rows, order, places, values, indices};
  const bool is_thinned = all.is_thinned();
  const int threads =
      runtime::threads_for((is_thinned ? tuning::kThinningTime : tuning::kSortingTime) *
                           static_cast<double>(all.size()));
  if (rows.count == 1) all.threads = threads;
  const size_t step = rows.length > tuning::kLongestInBlock
                          ? 1
                          : round_up(ceil_div(tuning::kSortedAtATime, rows.length), kLanes);
  runtime::share_out(static_cast<int64_t>(rows.count), threads, [&](size_t r, size_t end) {
    for (; r < end; r += step)
      (is_thinned ? rank_candidates : rank_all)(all.part(r, std::min(step, end - r)));
  });
}

}  // namespace sinter::sorting
