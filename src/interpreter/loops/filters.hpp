// The register tile of a filter, in which each lane has a window of its own.
#pragma once

#include <utility>

#include "interpreter/loops/factors.hpp"

namespace sinter::interpreter::SINTER_LEVEL {

/// Every `kStep`th element. Nothing after the last of them is read.
template <class V, int kStep, int... kLane>
[[gnu::always_inline]] inline V load_every(const auto* from, std::integer_sequence<int, kLane...>) {
  V lanes = V::load(from);
  if constexpr (kStep == 2 && V::kLanes > 1)
    lanes.registers[0] =
        __builtin_shufflevector(lanes.registers[0], V::load(from + V::kLanes - 1).registers[0],
                                (2 * kLane + (2 * kLane >= V::kLanes))...);
  return lanes;
}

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
            const V a = load_every<V, kStep>(left[r] + filter.left_terms[k] + v * kStep * gap,
                                             std::make_integer_sequence<int, kWidth>());
            sums[r][v] = multiply_add(a, b, sums[r][v]);
          }
        }
      SINTER_EACH(r, kRows) SINTER_EACH(v, 2) {
        sums[r][v].store(static_cast<T*>(filter.out) + first + v * gap +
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
