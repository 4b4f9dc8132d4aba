// The register tile of a matrix product.
#pragma once

#include "interpreter/loops/factors.hpp"

namespace sinter::interpreter::SINTER_LEVEL {

// The whole grid has one partial vector in each row, so this need not be quick.
template <class T>
[[gnu::noinline]] void finish_partly(Vector<T> sums, T* out, const Tiles& grid) {
  T lanes[kLanes<T>];
  if (grid.ending == Tiles::Ending::Add) {
    Vector<T>(0).store(lanes);
    for (int i = 0; i < grid.last_lanes; ++i) lanes[grid.overlap + i] = out[i];
    sums = Vector<T>::load(lanes) + sums;
  }
  sums.store(lanes);
  for (int i = 0; i < grid.last_lanes; ++i) out[i] = lanes[grid.overlap + i];
}

template <class T, class S, int kRows, int kVectors>
class Tile {
 public:
  [[gnu::flatten]] static void multiply(const Tiles& grid) {
    for (int64_t row = 0; row < grid.down * kRows; row += kRows) {
      const T* left[kRows];
      SINTER_EACH(r, kRows) left[r] = static_cast<const T*>(grid.left) + grid.left_rows[row + r];
      for (int64_t i = 0; i < grid.across; ++i) {
        Tile tile(grid, row, i * kVectors * kLanes<T>);
        tile.add_terms(left, static_cast<const S*>(grid.right) + i * grid.right_step);
        tile.finish();
      }
    }
  }

 private:
  Tile(const Tiles& grid, int64_t row, int64_t column) : grid_(grid), row_(row), column_(column) {
    if (grid.resumes)
      each([&](int r, int v) { sums_[r][v] = Vector<T>::load(suspended(r, v)); });
    else
      each([&](int r, int v) { sums_[r][v] = 0; });
    if (grid.ending == Tiles::Ending::Add)
      each([&](int r, int v) { __builtin_prefetch(out(r, v)); });
  }

  template <class Visit>
  static void each(Visit visit) {
    SINTER_EACH(r, kRows) SINTER_EACH(v, kVectors) visit(r, v);
  }

  T* out(int r, int v) const {
    return static_cast<T*>(grid_.out) + grid_.out_rows[row_ + r] + column_ + v * kLanes<T>;
  }
  T* suspended(int r, int v) const {
    return static_cast<T*>(grid_.suspended) + (row_ + r) * grid_.pitch + column_ + v * kLanes<T>;
  }

  // The side with fewer values is held in registers, and the other goes past it.
  void add_terms(const T* const* left, const S* right) {
    const S* const last = right + (kVectors - 1) * kLanes<T> - grid_.overlap;
    const int64_t *const left_terms = grid_.left_terms + grid_.terms, *const right_terms =
                                                                          grid_.right_terms +
                                                                          grid_.terms;
    int64_t ahead = grid_.right_ahead * int64_t{sizeof(S)};
    for (int64_t k = -grid_.terms; k != 0; ++k) {
      const auto a = [&](int r) { return Vector<T>(left[r][left_terms[k]]); };
      const auto b = [&](int v) {
        return load_as<T>((v + 1 < kVectors ? right + v * kLanes<T> : last) + right_terms[k]);
      };
      if constexpr (sizeof(S) == 1) prefetch(right + right_terms[k], ahead += 64);
      Vector<T> held[kRows < kVectors ? kRows : kVectors];
      if constexpr (kRows < kVectors) {
        SINTER_EACH(r, kRows) held[r] = a(r);
        SINTER_EACH(v, kVectors) {
          const Vector<T> passing = b(v);
          SINTER_EACH(r, kRows) sums_[r][v] = multiply_add(held[r], passing, sums_[r][v]);
        }
      } else {
        SINTER_EACH(v, kVectors) held[v] = b(v);
        SINTER_EACH(r, kRows) {
          const Vector<T> passing = a(r);
          SINTER_EACH(v, kVectors) sums_[r][v] = multiply_add(passing, held[v], sums_[r][v]);
        }
      }
    }
  }

  // Rows of bytes end before the hardware has found their streams. Each term looks a line
  // further on than the one before, or all would meet in one set of the cache.
  static void prefetch(const S* term, int64_t ahead) {
    SINTER_EACH(line, (kVectors * kLanes<T> * int{sizeof(S)} + 63) / 64)
    prefetch_after(term, ahead + int64_t{64} * line);
  }

  void finish() const {
    if (grid_.ending == Tiles::Ending::Suspend)
      return each([&](int r, int v) { sums_[r][v].store(suspended(r, v)); });
    const bool is_whole = grid_.last_lanes == kLanes<T>, adds = grid_.ending == Tiles::Ending::Add;
    Vector<T> partial[kRows];
    SINTER_EACH(r, kRows) {
      T* const to = out(r, 0);
      SINTER_EACH(v, kVectors) {
        T* const at = to + v * kLanes<T>;
        if (v + 1 < kVectors || is_whole)
          (adds ? Vector<T>::load(at) + sums_[r][v] : sums_[r][v]).store(at);
        else
          partial[r] = sums_[r][v];
      }
    }
    for (int r = 0; !is_whole && r < kRows; ++r)
      finish_partly(partial[r], out(r, kVectors - 1), grid_);
  }

  const Tiles& grid_;
  const int64_t row_, column_;
  Vector<T> sums_[kRows][kVectors];
};

}  // namespace sinter::interpreter::SINTER_LEVEL
