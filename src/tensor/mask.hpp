// A mask as plain loops want it: one bit for each element.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <sinter/tensor.hpp>

#include "runtime/allocator.hpp"

namespace sinter::detail {

/// The truth of a tensor's elements in row-major order. It is a copy, so a write may go to the
/// tensor itself.
class Mask {
 public:
  static constexpr int64_t kWord = 64;

  /// Evaluates `flags`.
  Mask(const char* op, const Tensor& flags);

  /// How many are true.
  int64_t count() const { return count_; }

  /// Calls `visit(i, bits)` for each `kWord` of the `size` elements from `first` on. The lowest bit
  /// is that of element `first + i`.
  template <class Visit>
  void for_each_word(int64_t first, int64_t size, Visit visit) const {
    const uint64_t* word = words_.data() + first / kWord;
    const int64_t shift = first % kWord;
    for (int64_t i = 0; i < size; i += kWord, ++word) {
      const uint64_t bits = shift == 0 ? word[0] : word[0] >> shift | word[1] << (kWord - shift);
      visit(i, size - i < kWord ? bits & ((uint64_t{1} << (size - i)) - 1) : bits);
    }
  }

 private:
  runtime::PooledVector<uint64_t> words_;  // with one to spare
  int64_t count_ = 0;
};

/// Calls `visit` with the place of each bit that is set. A branch on each bit could not be
/// predicted.
template <class Visit>
void for_each_bit(uint64_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(int64_t{std::countr_zero(bits)});
}

/// Throws unless `mask` is Bool.
void check_mask_dtype(const char* op, const TensorLike& mask);
/// The same, and gives the sizes that it and `x` broadcast to.
IntList masked_sizes(const char* op, const TensorLike& x, const TensorLike& mask);

}  // namespace sinter::detail
