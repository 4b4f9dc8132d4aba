// A bitonic sort. No word leaves its lane, so it needs only `min` and `max`, and no shuffle. Each
// pass over memory does three stages of the network in registers.
#include "sort/network.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "sort/vectors.hpp"

namespace sinter::sorting {
namespace {

using Group = std::array<uint32_t, kGroup>;

// Each pair of digits names two places, whose words are put in order.
template <int... pairs>
struct Comparators {
  [[gnu::always_inline]] static void apply(Group& group) {
    (order(group[pairs / 10], group[pairs % 10]), ...);
  }
  [[gnu::always_inline]] static void order(uint32_t& low, uint32_t& high) {
    const uint32_t a = low, b = high;
    low = a < b ? a : b;
    high = a < b ? b : a;
  }
};

using Sort = Comparators<1, 23, 45, 67, 2, 13, 46, 57, 12, 56, 4, 15, 26, 37, 24, 35, 12, 34, 56>;
// The start of a merge compares one sorted half with the mirror image of the other.
using Mirror = Comparators<7, 16, 25, 34, 2, 13, 46, 57, 1, 23, 45, 67>;
using Halve = Comparators<4, 15, 26, 37, 2, 13, 46, 57, 1, 23, 45, 67>;

// Applies the comparators to four vectors from `low` on and four from `high` on, `step` apart.
template <class Stages, size_t... i>
[[gnu::always_inline]] inline void apply_at(Words* low, Words* high, size_t step,
                                            std::index_sequence<i...>) {
  uint32_t* const at[] = {((i < kGroup / 2 ? low : high) + i % (kGroup / 2) * step)->data()...};
#if defined(__clang__)
#pragma clang loop vectorize(assume_safety) unroll(disable)
#else
#pragma GCC ivdep
#endif
  for (size_t lane = 0; lane < kLanes; ++lane) {
    Group group{at[i][lane]...};
    Stages::apply(group);
    ((at[i][lane] = group[i]), ...);
  }
}

// Applies them to each group of vectors that are spread evenly over a block of `size`.
template <class Stages>
[[gnu::always_inline]] inline void pass(Words* words, size_t size, size_t end) {
  const size_t step = size / kGroup;
  for (Words* block = words; block < words + end; block += size) {
    for (size_t i = 0; i < step; ++i) {
      const size_t partner = std::is_same_v<Stages, Mirror> ? step - 1 - i : i;
      apply_at<Stages>(block + i, block + size / 2 + partner, step,
                       std::make_index_sequence<kGroup>());
    }
  }
}

}  // namespace

void clear_lanes(std::span<Words> words) { std::memset(words.data(), 0xff, words.size_bytes()); }

void sort_lanes(std::span<Words> words, size_t used) {
  always_in_vectors([first = words.data(), size = words.size(), used] {
    pass<Sort>(first, kGroup, used);
    for (size_t merged = 2 * kGroup; merged <= size; merged *= 2) {
      pass<Mirror>(first, merged, used);
      // The last pass may repeat a stage or two, which changes nothing.
      for (size_t part = merged / kGroup; part > 1; part /= kGroup)
        pass<Halve>(first, std::max(part, kGroup), used);
    }
  });
}

Words ties_in_lanes(std::span<const Words> words, const Words& counts, int low_bits) {
  return in_vectors([words, &counts, low_bits] {
    Words tied{};
    for (uint32_t i = 1; i < words.size(); ++i) {
      for (size_t lane = 0; lane < kLanes; ++lane) {
        const uint32_t difference = (words[i][lane] ^ words[i - 1][lane]) >> low_bits;
        tied[lane] |= uint32_t{difference == 0} & uint32_t{i < counts[lane]};
      }
    }
    return tied;
  });
}

}  // namespace sinter::sorting
