// Transposes square tiles in registers, one row to a register.
#include <utility>

#include "interpreter/loops/level.hpp"
#include "support/tuning.hpp"

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

// x86 shuffles are cheap inside 16-byte parts of a register, or when they move whole parts.
constexpr int kPartBytes = 16;

template <class T, int kSide>
class Tile {
 public:
  [[gnu::flatten]] static void transpose(const T* from, int64_t from_stride, T* to,
                                         int64_t to_stride) {
    Row rows[kSide];
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) rows[i] = load(from, from_stride, i, Columns{});
    transpose_parts<1>(rows);
    exchange_parts<kPart>(rows);
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) __builtin_memcpy(to + i * to_stride, &rows[i], sizeof(Row));
  }

 private:
  using Row [[gnu::vector_size(kSide * sizeof(T))]] = T;
  using Columns = std::make_integer_sequence<int, kSide>;
  static constexpr int kPart = kPartBytes / sizeof(T);

  static constexpr int kLoadedRun = kSide > kPart ? kSide / 2 : kSide;

  // The halves of the registers are exchanged while they are loaded, which takes no shuffle.
  template <int... kColumn>
  static Row load(const T* from, int64_t stride, int row, std::integer_sequence<int, kColumn...>) {
    using Run [[gnu::vector_size(kLoadedRun * sizeof(T))]] = T;
    const T* first = from + row % kLoadedRun * stride + row / kLoadedRun * kLoadedRun;
    Run lower, upper;
    __builtin_memcpy(&lower, first, sizeof(Run));
    __builtin_memcpy(&upper, first + (kSide - kLoadedRun) * stride, sizeof(Run));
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

struct Wide {
  uint64_t halves[2];
};

template <class T>
void transpose_elements(const T* from, int64_t from_stride, T* to, int64_t to_stride, int64_t rows,
                        int64_t columns) {
  for (int64_t first = 0; first < columns; first += tuning::kMaxTransposeTileRows) {
    const int64_t end = first + tuning::kMaxTransposeTileRows < columns
                            ? first + tuning::kMaxTransposeTileRows
                            : columns;
    for (int64_t r = 0; r < rows; ++r)
      for (int64_t c = first; c < end; ++c) to[r * to_stride + c] = from[c * from_stride + r];
  }
}

// The last tile of a row or column overlaps the one before it. Reading runs along the source's
// rows, since the destination is the one that is usually in the cache.
template <class T, int kSide = kVectorBytes / sizeof(T)>
void transpose_tiles(const T* from, int64_t from_stride, T* to, int64_t to_stride, int64_t rows,
                     int64_t columns) {
  if constexpr (kSide * sizeof(T) < kPartBytes) {
    transpose_elements(from, from_stride, to, to_stride, rows, columns);
  } else {
    if constexpr (kSide <= tuning::kMaxTransposeTileRows) {
      if (rows >= kSide && columns >= kSide) {
        for (int64_t column = 0; column < columns; column += kSide) {
          const int64_t c = column + kSide < columns ? column : columns - kSide;
          for (int64_t row = 0; row < rows; row += kSide) {
            const int64_t r = row + kSide < rows ? row : rows - kSide;
            Tile<T, kSide>::transpose(from + c * from_stride + r, from_stride,
                                      to + r * to_stride + c, to_stride);
          }
        }
        return;
      }
    }
    transpose_tiles<T, kSide / 2>(from, from_stride, to, to_stride, rows, columns);
  }
}

}  // namespace

void transpose(int element_size, const void* from, int64_t from_stride, void* to, int64_t to_stride,
               int64_t rows, int64_t columns) {
  const auto run = [&]<class T>(void (*typed)(const T*, int64_t, T*, int64_t, int64_t, int64_t)) {
    typed(static_cast<const T*>(from), from_stride, static_cast<T*>(to), to_stride, rows, columns);
  };
  switch (element_size) {
    case 1: return run(transpose_tiles<uint8_t>);
    case 2: return run(transpose_tiles<uint16_t>);
    case 4: return run(transpose_tiles<uint32_t>);
    case 8: return run(transpose_tiles<uint64_t>);
    default: return run(transpose_elements<Wide>);
  }
}

}  // namespace sinter::interpreter::SINTER_LEVEL
