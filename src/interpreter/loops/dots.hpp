// Dot products of rows, for a matrix times a few vectors.
#pragma once

#include <utility>

#include "interpreter/loops/factors.hpp"
#include "kernel/chains.hpp"
#include "support/tuning.hpp"

namespace sinter::interpreter::SINTER_LEVEL {

/// Integers wrap.
template <class T>
T plus(T a, T b) {
  return static_cast<T>(static_cast<Signless<T>>(a) + static_cast<Signless<T>>(b));
}

/// Lane i takes in lane i + n / 2, then i + n / 4, and so on.
template <class T, int... kLower>
[[gnu::always_inline]] inline T folded(auto lanes, std::integer_sequence<int, kLower...>) {
  constexpr int kHalf = sizeof...(kLower);
  if constexpr (kHalf == 1) {
    return plus<T>(lanes[0], lanes[1]);
  } else {
    math::Pack<T, kHalf> lower, upper;
    lower.registers[0] = __builtin_shufflevector(lanes, lanes, kLower...);
    upper.registers[0] = __builtin_shufflevector(lanes, lanes, (kLower + kHalf)...);
    return folded<T>((lower + upper).registers[0], std::make_integer_sequence<int, kHalf / 2>());
  }
}

/// The registers that hold the accumulators of one dot product.
inline constexpr int kDotRegisters = kernel::kDotBytes / kVectorBytes;

/// The right rows are cut into kRights stretches, and a tile takes one row of each. So memory is
/// read in a few long streams.
template <class T, class S, int kLefts, int kRights>
class DotTile {
 public:
  [[gnu::flatten]] static void multiply(const Dots& dots) {
    DotTile tile(dots);
    const int64_t stretch = (dots.count + kRights - 1) / kRights;
    for (int64_t first = 0; first < stretch; ++first) tile.multiply_rows(first, stretch);
  }

 private:
  static constexpr int64_t kGroup = kernel::kDotBytes / sizeof(T),
                           kRun = kGroup * kernel::kTermsOfAChain;
  using Sums = Vector<T>[kLefts][kRights][kDotRegisters];

  explicit DotTile(const Dots& dots)
      : dots_(dots), rest_(dots.terms % kGroup), whole_(dots.terms - rest_) {
    SINTER_EACH(l, kLefts) {
      left_[l] = static_cast<const T*>(dots.left) + dots.left_rows[l];
      out_[l] = static_cast<T*>(dots.out) + dots.out_of_left[l];
      __builtin_memcpy(left_rest_[l], left_[l] + whole_, rest_ * sizeof(T));
    }
  }

  // Past the last row, that one is computed again.
  void multiply_rows(int64_t first, int64_t stretch) {
    const S* right[kRights];
    int64_t places[kRights];
    SINTER_EACH(r, kRights) {
      const int64_t row = first + r * stretch < dots_.count ? first + r * stretch : first;
      right[r] = static_cast<const S*>(dots_.right) + dots_.right_rows[row];
      places[r] = dots_.out_of_right[row];
    }
    if (rest_ > 0) SINTER_EACH(r, kRights)
    __builtin_memcpy(right_rest_[r], right[r] + whole_, rest_ * sizeof(S));
    T totals[kLefts][kRights] = {};
    int64_t k = 0;
    do {
      Sums sums;
      add_run(sums, right, k);
      SINTER_EACH(l, kLefts) SINTER_EACH(r, kRights) {
        const T total = total_of(sums[l][r]);
        totals[l][r] = k == 0 ? total : plus(totals[l][r], total);
      }
    } while ((k += kRun) < dots_.terms);
    SINTER_EACH(l, kLefts) SINTER_EACH(r, kRights) out_[l][places[r]] = totals[l][r];
  }

  void add_run(Sums& sums, const S* const* right, int64_t first) const {
    SINTER_EACH(l, kLefts) SINTER_EACH(r, kRights) SINTER_EACH(p, kDotRegisters) sums[l][r][p] = 0;
    const bool is_last = whole_ - first < kRun;
    for (int64_t k = first, end = is_last ? whole_ : first + kRun; k < end; k += kGroup) {
      SINTER_EACH(r, kRights) prefetch_after(right[r] + k, tuning::kDotPrefetchBytes);
      add_group(sums, [&](int l) { return left_[l] + k; }, [&](int r) { return right[r] + k; });
    }
    if (is_last && rest_ > 0)
      add_group(sums, [&](int l) { return left_rest_[l]; }, [&](int r) { return right_rest_[r]; });
  }

  static void add_group(Sums& sums, auto left, auto right) {
    SINTER_EACH(p, kDotRegisters) SINTER_EACH(r, kRights) {
      const Vector<T> b = load_as<T>(right(r) + p * kLanes<T>);
      SINTER_EACH(l, kLefts)
      sums[l][r][p] = multiply_add(Vector<T>::load(left(l) + p * kLanes<T>), b, sums[l][r][p]);
    }
  }

  static T total_of(Vector<T> (&parts)[kDotRegisters]) {
    if constexpr (kDotRegisters == 4) SINTER_EACH(p, 2) parts[p] = parts[p] + parts[p + 2];
    if constexpr (kDotRegisters >= 2) parts[0] = parts[0] + parts[1];
    return folded<T>(parts[0].registers[0], std::make_integer_sequence<int, kLanes<T> / 2>());
  }

  const Dots dots_;
  const int64_t rest_, whole_;  // the terms after the whole groups, and those in them
  const T* left_[kLefts];
  T* out_[kLefts];
  T left_rest_[kLefts][kGroup] = {};
  S right_rest_[kRights][kGroup] = {};
};

}  // namespace sinter::interpreter::SINTER_LEVEL
