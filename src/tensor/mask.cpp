#include "tensor/mask.hpp"

#include <cstring>

#include "rules/broadcast.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace sinter::detail {
namespace {

// A bit for each of kGroup bytes, which is set unless the byte is 0.
#if defined(__SSE2__)
constexpr int64_t kGroup = 16;

uint64_t bits_of_group(const uint8_t* flags) {
  const __m128i group = _mm_loadu_si128(reinterpret_cast<const __m128i*>(flags));
  return _mm_movemask_epi8(_mm_cmpeq_epi8(group, _mm_setzero_si128())) ^ 0xffff;
}
#else
constexpr int64_t kGroup = 8;

// The sum carries into the top bit of each byte, and the product lines those up in the top byte.
uint64_t bits_of_group(const uint8_t* flags) {
  constexpr uint64_t kLow = 0x7f7f7f7f7f7f7f7f;
  uint64_t group = 0;
  std::memcpy(&group, flags, sizeof group);
  return ((((group & kLow) + kLow) | group) & ~kLow) * 0x0002040810204081 >> 56;
}
#endif

uint64_t word_of(const uint8_t* flags) {
  uint64_t word = 0;
#pragma GCC unroll 8
  for (int64_t i = 0; i < Mask::kWord; i += kGroup) word |= bits_of_group(flags + i) << i;
  return word;
}

}  // namespace

Mask::Mask(const char* op, const Tensor& flags) {
  const Tensor bytes = row_major(op, flags, DType::Bool);
  const auto* first = static_cast<const uint8_t*>(bytes.data<void>());
  const int64_t size = bytes.numel(), whole = size / kWord;
  words_.resize(whole + 2);
  for (int64_t i = 0; i < whole; ++i) words_[i] = word_of(first + i * kWord);
  uint8_t rest[kWord] = {};
  std::copy(first + whole * kWord, first + size, rest);
  words_[whole] = word_of(rest);
  for (const uint64_t word : words_)
    if (word != 0) count_ += word == UINT64_MAX ? kWord : std::popcount(word);
}

void check_mask_dtype(const char* op, const TensorLike& mask) {
  graph::layout_of(op, mask);
  SINTER_CHECK(mask.dtype() == DType::Bool, TypeError,
               "{}: the mask must be Bool, but is {}; compare it first, as in `mask != 0`", op,
               mask.dtype());
}

IntList masked_sizes(const char* op, const TensorLike& x, const TensorLike& mask) {
  check_mask_dtype(op, mask);
  return rules::broadcast_sizes(op, graph::layout_of(op, x).sizes,
                                graph::layout_of(op, mask).sizes);
}

}  // namespace sinter::detail
