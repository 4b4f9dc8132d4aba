// Loading the factors of products into vectors of the dtype of their sums.
#pragma once

#include "interpreter/loops/halves.hpp"

// A loop that is unrolled, so that the arrays which it indexes can be registers.
#define SINTER_EACH(i, count) _Pragma("GCC unroll 8") for (int i = 0; (i) < (count); ++(i))

namespace sinter::interpreter::SINTER_LEVEL {

enum class BFloat16 : uint16_t {};
enum class Float16 : uint16_t {};

template <class T>
inline constexpr int kLanes = kVectorBytes / sizeof(T);
template <class T>
using Vector = math::Pack<T, kLanes<T>>;

// GCC would take a narrow vector apart before it extends the lanes.
template <class S>
[[gnu::always_inline]] inline Vector<int32_t> load_extended(const S* from) {
  const auto narrow = math::Pack<S, kLanes<int32_t>>::load(from);
#if defined(__AVX512F__)
  if constexpr (sizeof(S) == 2) {
    return __builtin_bit_cast(Vector<int32_t>,
                              _mm512_maskz_cvtepu16_epi32(0xffff, __m256i(narrow.registers[0])));
  } else {
    const auto bytes = __m128i(narrow.registers[0]);
    return __builtin_bit_cast(Vector<int32_t>, std::is_signed_v<S>
                                                   ? _mm512_maskz_cvtepi8_epi32(0xffff, bytes)
                                                   : _mm512_maskz_cvtepu8_epi32(0xffff, bytes));
  }
#elif defined(__AVX2__)
  if constexpr (sizeof(S) == 2) {
    return __builtin_bit_cast(Vector<int32_t>, _mm256_cvtepu16_epi32(__m128i(narrow.registers[0])));
  } else {
    const __m128i bytes = _mm_loadu_si64(from);
    return __builtin_bit_cast(Vector<int32_t>, std::is_signed_v<S> ? _mm256_cvtepi8_epi32(bytes)
                                                                   : _mm256_cvtepu8_epi32(bytes));
  }
#else
  return math::convert<int32_t>(narrow);
#endif
}

template <class T, class S>
[[gnu::always_inline]] inline Vector<T> load_as(const S* from) {
  if constexpr (std::is_same_v<S, BFloat16>)
    return math::bitcast<float>(load_extended(reinterpret_cast<const uint16_t*>(from)) << 16);
  else if constexpr (std::is_same_v<S, Float16>)
    return from_halves(Halves::load(from));
  else if constexpr (sizeof(S) == 1)
    return math::convert<T>(load_extended(from));
  else
    return math::convert<T>(math::Pack<S, kLanes<T>>::load(from));
}

/// The address may lie past the end of a tensor.
[[gnu::always_inline]] inline void prefetch_after(const void* address, int64_t bytes) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(address) + bytes));
}

template <class V>
[[gnu::always_inline]] inline V multiply_add(V a, V b, V c) {
  if constexpr (std::is_integral_v<typename V::Element>)
    return a * b + c;
  else
    return fma(a, b, c);
}

}  // namespace sinter::interpreter::SINTER_LEVEL
