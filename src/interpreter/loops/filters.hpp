// The register tile of a filter, in which each lane has a window of its own.
#pragma once

#include <utility>

#include "interpreter/loops/factors.hpp"

namespace sinter::interpreter::SINTER_LEVEL {

/// Every `kStep`th element of memory. Shuffles are cheap only within 16 bytes, so the lanes come
/// mixed, and are sorted once, before their sums are stored.
template <class V, int kStep, class = std::make_integer_sequence<int, V::kLanes>>
struct Stepping;

template <class V, int kStep, int... kLane>
struct Stepping<V, kStep, std::integer_sequence<int, kLane...>> {
  static constexpr bool kMixes = kStep == 2 && V::kLanes > 1;
  static constexpr int kHalf = V::kLanes / 2, kRun = 8 / sizeof(typename V::Element);

  // The second vector starts an element early, so that nothing after the last one is read.
  static V load(const typename V::Element* from) {
    V lanes = V::load(from);
    if constexpr (kMixes)
      lanes.registers[0] =
          __builtin_shufflevector(lanes.registers[0], V::load(from + V::kLanes - 1).registers[0],
                                  (kLane / (2 * kRun) * 2 * kRun + kLane % kRun * 2 +
                                   kLane / kRun % 2 * (V::kLanes + 1))...);
    return lanes;
  }

  static V sorted(V lanes) {
    if constexpr (kMixes)
      lanes.registers[0] = __builtin_shufflevector(
          lanes.registers[0], lanes.registers[0],
          (kLane % kHalf / kRun * 2 * kRun + kLane / kHalf * kRun + kLane % kRun)...);
    return lanes;
  }
};

/// Tiles of four rows by two vectors. Past the last row or column, they compute that one again.
template <class T, int kWidth, bool kBroadcasts, int kStep>
[[gnu::flatten]] void filter_in_tiles(const Filter& given) {
  using V = math::Pack<T, kWidth>;
  constexpr int kRows = 4;
  const Filter filter = given;
  const auto at_most = [](int64_t index, int64_t last) { return index < last ? index : last; };
  for (int64_t row = 0; row < filter.rows; row += kRows)
    for (int64_t column = 0; column < filter.columns; column += 2 * kWidth) {
      const int64_t first = at_most(column, filter.columns - kWidth),
                    gap = at_most(column + kWidth, filter.columns - kWidth) - first;
      const T* left[kRows];
      V sums[kRows][2];
      SINTER_EACH(r, kRows) {
        left[r] = static_cast<const T*>(filter.left) + kStep * first +
                  filter.left_rows[at_most(row + r, filter.rows - 1)];
        sums[r][0] = sums[r][1] = 0;
      }
      const T* const right = static_cast<const T*>(filter.right) + (kBroadcasts ? 0 : first);
      for (int64_t k = 0; k < filter.terms; ++k) SINTER_EACH(v, 2) {
          const T* const weights = right + filter.right_terms[k];
          const V b = kBroadcasts ? V(*weights) : V::load(weights + v * gap);
          SINTER_EACH(r, kRows) {
            const V a = Stepping<V, kStep>::load(left[r] + filter.left_terms[k] + v * kStep * gap);
            sums[r][v] = multiply_add(a, b, sums[r][v]);
          }
        }
      SINTER_EACH(r, kRows) SINTER_EACH(v, 2) {
        Stepping<V, kStep>::sorted(sums[r][v])
            .store(static_cast<T*>(filter.out) + first + v * gap +
                   filter.out_rows[at_most(row + r, filter.rows - 1)]);
      }
    }
}

/// In the widest vectors that the rows fill.
template <class T, bool kBroadcasts, int kStep, int kWidth = kLanes<T>>
void filter_rows(const Filter& filter) {
  if constexpr (kWidth > 1)
    if (filter.columns < kWidth)
      return filter_rows<T, kBroadcasts, kStep, (kWidth * sizeof(T) > 16 ? kWidth / 2 : 1)>(filter);
  filter_in_tiles<T, kWidth, kBroadcasts, kStep>(filter);
}

}  // namespace sinter::interpreter::SINTER_LEVEL
