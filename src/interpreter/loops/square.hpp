// Transposes a square tile in registers, one row to a register.
#pragma once

#include <utility>

#include "interpreter/loops/level.hpp"

namespace sinter::interpreter::SINTER_LEVEL {

// x86 shuffles are cheap inside 16-byte parts of a register, or when they move whole parts.
inline constexpr int kPartBytes = 16;

template <class T, int kSide>
class Square {
 public:
  /// `from(i)` and `to(i)` give the address of row `i`.
  template <class From, class To>
  [[gnu::flatten]] static void transpose(From from, To to) {
    Row rows[kSide];
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) rows[i] = load(from, i, Columns{});
    transpose_parts<1>(rows);
    exchange_parts<kPart>(rows);
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) __builtin_memcpy(to(i), &rows[i], sizeof(Row));
  }

 private:
  using Row [[gnu::vector_size(kSide * sizeof(T))]] = T;
  using Columns = std::make_integer_sequence<int, kSide>;
  static constexpr int kPart = kPartBytes / sizeof(T);

  static constexpr int kLoadedRun = kSide > kPart ? kSide / 2 : kSide;

  // The halves of the registers are exchanged while they are loaded, which takes no shuffle.
  template <class From, int... kColumn>
  static Row load(From from, int row, std::integer_sequence<int, kColumn...>) {
    using Run [[gnu::vector_size(kLoadedRun * sizeof(T))]] = T;
    const int first = row % kLoadedRun, column = row - first;
    Run lower, upper;
    __builtin_memcpy(&lower, from(first) + column, sizeof(Run));
    __builtin_memcpy(&upper, from(first + kSide - kLoadedRun) + column, sizeof(Run));
    return __builtin_shufflevector(lower, upper, kColumn...);
  }

  // Interleaves the lower or upper halves of each part of a and b.
  template <int kHalf, int... kColumn>
  static Row zip(Row a, Row b, std::integer_sequence<int, kColumn...>) {
    return __builtin_shufflevector(a, b,
                                   (kColumn / kPart * kPart + kHalf * kPart / 2 +
                                    kColumn % kPart / 2 + kColumn % 2 * kSide)...);
  }

  // The even or odd runs of kRun columns, from a and b in turn.
  template <int kRun, int kOdd, int... kColumn>
  static Row alternate(Row a, Row b, std::integer_sequence<int, kColumn...>) {
    return __builtin_shufflevector(
        a, b, ((kColumn & ~kRun) + kOdd * kRun + (kColumn & kRun ? kSide : 0))...);
  }

  template <int kDone>
  static void transpose_parts(Row (&rows)[kSide]) {
    if constexpr (kDone < kPart) {
      Row zipped[kSide];
#pragma GCC unroll 16
      for (int i = 0; i < kSide; i += 2) {
        const int first = i / kPart * kPart + i % kPart / 2;
        zipped[i] = zip<0>(rows[first], rows[first + kPart / 2], Columns{});
        zipped[i + 1] = zip<1>(rows[first], rows[first + kPart / 2], Columns{});
      }
#pragma GCC unroll 16
      for (int i = 0; i < kSide; ++i) rows[i] = zipped[i];
      transpose_parts<2 * kDone>(rows);
    }
  }

  template <int kRun>
  static void exchange_parts(Row (&rows)[kSide]) {
    if constexpr (kRun < kLoadedRun) {
#pragma GCC unroll 16
      for (int i = 0; i < kSide; ++i) {
        if (i & kRun) continue;
        const Row a = rows[i], b = rows[i + kRun];
        rows[i] = alternate<kRun, 0>(a, b, Columns{});
        rows[i + kRun] = alternate<kRun, 1>(a, b, Columns{});
      }
      exchange_parts<2 * kRun>(rows);
    }
  }
};

}  // namespace sinter::interpreter::SINTER_LEVEL
