// Transposes a matrix, tile by tile.

#include "interpreter/loops/square.hpp"
#include "support/tuning.hpp"

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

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
            const T* source = from + c * from_stride + r;
            T* target = to + r * to_stride + c;
            Square<T, kSide>::transpose([=](int i) { return source + i * from_stride; },
                                        [=](int i) { return target + i * to_stride; });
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
