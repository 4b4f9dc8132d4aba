// Operations on one SIMD register that the compilers' vector extensions lack or do badly.
//
// This is compiled for several instruction sets in one program. Each gets a namespace of its own,
// so that the linker cannot hand one level's code to another.
#pragma once

#include <cstdint>
#include <type_traits>

#include "math/lanes.hpp"

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#if defined(__AVX512F__) && defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
#define SINTER_X86_LEVEL 4
#define SINTER_ISA_NAMESPACE x86_v4
#elif defined(__AVX2__) && defined(__FMA__)
#define SINTER_X86_LEVEL 3
#define SINTER_ISA_NAMESPACE x86_v3
#elif defined(__SSE4_2__)
#define SINTER_X86_LEVEL 2
#define SINTER_ISA_NAMESPACE x86_v2
#elif defined(__SSE2__)
#define SINTER_X86_LEVEL 1
#define SINTER_ISA_NAMESPACE x86_v1
#else
#define SINTER_X86_LEVEL 0
#define SINTER_ISA_NAMESPACE generic
#endif

namespace sinter::math {
inline namespace SINTER_ISA_NAMESPACE {

inline constexpr int kRegisterBytes = SINTER_X86_LEVEL == 4 ? 64 : SINTER_X86_LEVEL == 3 ? 32 : 16;
inline constexpr bool kHasFma = SINTER_X86_LEVEL == 0 || SINTER_X86_LEVEL >= 3;
inline constexpr bool kHasRounding = SINTER_X86_LEVEL != 1;

template <int Bytes>
using SignedOfSize = std::conditional_t<
    Bytes == 1, int8_t,
    std::conditional_t<Bytes == 2, int16_t, std::conditional_t<Bytes == 4, int32_t, int64_t>>>;

/// In the order of x86's rounding control.
enum class Toward : uint8_t { Nearest, Down, Up, Zero };
/// With the values of x86's predicates on floats.
enum class Relation : uint8_t { Equal = 0, Less = 1, LessEqual = 2, NotEqual = 4 };

// Returns the intrinsic `name` for T's precision, if the register is `bytes` wide.
#define SINTER_X86(bytes, prefix, name, ...)                      \
  if constexpr (kBytes == (bytes) && std::is_same_v<T, float>) {  \
    return prefix##_##name##_ps(__VA_ARGS__);                     \
  }                                                               \
  if constexpr (kBytes == (bytes) && std::is_same_v<T, double>) { \
    return prefix##_##name##_pd(__VA_ARGS__);                     \
  }
#if SINTER_X86_LEVEL >= 1
#define SINTER_SSE(...) SINTER_X86(16, _mm, __VA_ARGS__)
#else
#define SINTER_SSE(...)
#endif
#if SINTER_X86_LEVEL >= 3
#define SINTER_AVX(...) SINTER_X86(32, _mm256, __VA_ARGS__)
#else
#define SINTER_AVX(...)
#endif
// The zero-masking forms, because GCC 12 warns of an uninitialized value in the plain ones.
#if SINTER_X86_LEVEL >= 4
#define SINTER_AVX512(name, ...) SINTER_X86(64, _mm512_maskz, name, Mask(-1), __VA_ARGS__)
#else
#define SINTER_AVX512(...)
#endif
#define SINTER_ANY_X86(...) \
  SINTER_SSE(__VA_ARGS__) SINTER_AVX(__VA_ARGS__) SINTER_AVX512(__VA_ARGS__)

#if defined(__aarch64__)
#define SINTER_NEON(name, ...)                                                            \
  if constexpr (kBytes == 16 && std::is_same_v<T, float>) return name##_f32(__VA_ARGS__); \
  if constexpr (kBytes == 16 && std::is_same_v<T, double>) return name##_f64(__VA_ARGS__);
#else
#define SINTER_NEON(...)
#endif

// For widths that have no instruction.
#define SINTER_LANE_BY_LANE(name, ...)                                                             \
  Vector result{};                                                                                 \
  for (int i = 0; i < K; ++i) {                                                                    \
    result[i] = sizeof(T) == 4 ? __builtin_##name##f(__VA_ARGS__) : __builtin_##name(__VA_ARGS__); \
  }                                                                                                \
  return result

/// K lanes of T, at most kRegisterBytes in all.
template <class T, int K>
struct Register {
  static constexpr int kBytes = K * sizeof(T);
  using Vector [[gnu::vector_size(kBytes)]] = T;
  using Signed [[gnu::vector_size(kBytes)]] = SignedOfSize<sizeof(T)>;

  /// AVX-512 has registers for masks. Elsewhere a mask's lane has all bits set or none.
  static constexpr bool kBitMask = kBytes == 64 && sizeof(T) >= 4;
  template <bool Bits, class = void>
  struct MaskOf {
    using Type = Signed;
  };
  template <class Void>
  struct MaskOf<true, Void> {
    using Type = std::conditional_t<K == 16, uint16_t, uint8_t>;
  };
  using Mask = typename MaskOf<kBitMask>::Type;

  // x - 0 is x even for -0.
  SINTER_LANEWISE static Vector broadcast(T value) { return value - Vector{}; }

  template <Relation R>
  SINTER_LANEWISE static Mask compare(Vector a, Vector b) {
    if constexpr (kBitMask) {
      return compare_to_bits<static_cast<int>(R)>(a, b);
    } else if constexpr (R == Relation::Equal) {
      return Mask(a == b);
    } else if constexpr (R == Relation::Less) {
      return Mask(a < b);
    } else if constexpr (R == Relation::LessEqual) {
      return Mask(a <= b);
    } else {
      return Mask(a != b);
    }
  }

  SINTER_LANEWISE static Vector select(Mask mask, Vector a, Vector b) {
#if SINTER_X86_LEVEL >= 4
    if constexpr (kBitMask && sizeof(T) == 4) {
      return Vector(_mm512_mask_blend_ps(mask, __m512(b), __m512(a)));
    } else if constexpr (kBitMask) {
      return Vector(_mm512_mask_blend_pd(mask, __m512d(b), __m512d(a)));
    } else
#endif
        if constexpr (SINTER_X86_LEVEL >= 2) {
      return mask < 0 ? a : b;
    } else {
      return Vector((mask & Signed(a)) | (~mask & Signed(b)));
    }
  }

  SINTER_LANEWISE static bool any(Mask mask) {
    if constexpr (kBitMask) {
      return mask != 0;
    } else {
#if SINTER_X86_LEVEL >= 1
      if constexpr (kBytes == 16) return _mm_movemask_epi8(__m128i(mask)) != 0;
#endif
#if SINTER_X86_LEVEL >= 3
      if constexpr (kBytes == 32) return _mm256_movemask_epi8(__m256i(mask)) != 0;
#endif
#if defined(__aarch64__)
      if constexpr (kBytes == 16) return vmaxvq_u32(uint32x4_t(mask)) != 0;
#endif
      bool found = false;
      for (int i = 0; i < K; ++i) found |= mask[i] != 0;
      return found;
    }
  }

  SINTER_LANEWISE static Vector min(Vector a, Vector b) {
    SINTER_ANY_X86(min, a, b)
    return a < b ? a : b;
  }

  SINTER_LANEWISE static Vector max(Vector a, Vector b) {
    SINTER_ANY_X86(max, a, b)
    return a > b ? a : b;
  }

  SINTER_LANEWISE static Vector sqrt(Vector a) {
    SINTER_ANY_X86(sqrt, a)
    SINTER_NEON(vsqrtq, a)
    SINTER_LANE_BY_LANE(sqrt, a[i]);
  }

  /// Only if kHasFma.
  SINTER_LANEWISE static Vector fma(Vector a, Vector b, Vector c) {
    SINTER_ANY_X86(fmadd, a, b, c)
    SINTER_NEON(vfmaq, c, a, b)
    SINTER_LANE_BY_LANE(fma, a[i], b[i], c[i]);
  }

  /// Only if kHasRounding.
  template <Toward Direction>
  SINTER_LANEWISE static Vector round(Vector a) {
    [[maybe_unused]] constexpr int kControl = static_cast<int>(Direction) | 8;  // no exceptions
    SINTER_SSE(round, a, kControl)
    SINTER_AVX(round, a, kControl)
    SINTER_AVX512(roundscale, a, kControl)
    if constexpr (Direction == Toward::Nearest) {
      SINTER_NEON(vrndnq, a)
      SINTER_LANE_BY_LANE(nearbyint, a[i]);
    } else if constexpr (Direction == Toward::Down) {
      SINTER_NEON(vrndmq, a)
      SINTER_LANE_BY_LANE(floor, a[i]);
    } else if constexpr (Direction == Toward::Up) {
      SINTER_NEON(vrndpq, a)
      SINTER_LANE_BY_LANE(ceil, a[i]);
    } else {
      SINTER_NEON(vrndq, a)
      SINTER_LANE_BY_LANE(trunc, a[i]);
    }
  }

  /// For 64-bit lanes.
  SINTER_LANEWISE static Vector multiply_low_halves(Vector a, Vector b) {
#if SINTER_X86_LEVEL >= 1
    if constexpr (kBytes == 16) return Vector(_mm_mul_epu32(__m128i(a), __m128i(b)));
#endif
#if SINTER_X86_LEVEL >= 3
    if constexpr (kBytes == 32) return Vector(_mm256_mul_epu32(__m256i(a), __m256i(b)));
#endif
#if SINTER_X86_LEVEL >= 4
    if constexpr (kBytes == 64) return Vector(_mm512_maskz_mul_epu32(0xff, __m512i(a), __m512i(b)));
#endif
#if defined(__aarch64__)
    if constexpr (kBytes == 16) return vmull_u32(vmovn_u64(a), vmovn_u64(b));
#endif
    return (a & 0xffffffff) * (b & 0xffffffff);
  }

  template <int Size>
  SINTER_LANEWISE static Vector lookup(const T (&table)[Size], Signed index) {
#if SINTER_X86_LEVEL >= 3
    if constexpr (Size <= K && kBytes == 32 && sizeof(T) == 4) {
      return Vector(_mm256_permutevar8x32_ps(__m256(entries(table, 0)), __m256i(index)));
    }
#endif
#if SINTER_X86_LEVEL >= 4
    if constexpr (Size <= K && kBytes == 64 && sizeof(T) == 4) {
      return Vector(_mm512_maskz_permutexvar_ps(0xffff, __m512i(index), __m512(entries(table, 0))));
    }
#endif
#if defined(__aarch64__)
    if constexpr (Size <= 2 * K && kBytes == 16 && sizeof(T) == 4) {
      const uint8x16x2_t bytes = {{uint8x16_t(entries(table, 0)), uint8x16_t(entries(table, K))}};
      return Vector(vqtbl2q_u8(bytes, uint8x16_t(index * 0x04040404 + 0x03020100)));
    }
#endif
    Vector result{};
    for (int i = 0; i < K; ++i) result[i] = table[index[i]];
    return result;
  }

 private:
  template <int Size>
  SINTER_LANEWISE static Vector entries(const T (&table)[Size], int first) {
    Vector result{};
#pragma GCC unroll 16
    for (int i = 0; i < K; ++i) result[i] = first + i < Size ? table[first + i] : 0;
    return result;
  }

  template <int Predicate>
  SINTER_LANEWISE static Mask compare_to_bits([[maybe_unused]] Vector a,
                                              [[maybe_unused]] Vector b) {
#if SINTER_X86_LEVEL >= 4
    if constexpr (std::is_same_v<T, float>) {
      return _mm512_cmp_ps_mask(a, b, Predicate);
    } else if constexpr (std::is_same_v<T, double>) {
      return _mm512_cmp_pd_mask(a, b, Predicate);
    } else if constexpr (std::is_same_v<T, int32_t>) {
      return _mm512_cmp_epi32_mask(__m512i(a), __m512i(b), Predicate);
    } else if constexpr (std::is_same_v<T, uint32_t>) {
      return _mm512_cmp_epu32_mask(__m512i(a), __m512i(b), Predicate);
    } else if constexpr (std::is_signed_v<T>) {
      return _mm512_cmp_epi64_mask(__m512i(a), __m512i(b), Predicate);
    } else {
      return _mm512_cmp_epu64_mask(__m512i(a), __m512i(b), Predicate);
    }
#else
    return Mask{};
#endif
  }
};

#undef SINTER_X86
#undef SINTER_SSE
#undef SINTER_AVX
#undef SINTER_AVX512
#undef SINTER_ANY_X86
#undef SINTER_NEON
#undef SINTER_LANE_BY_LANE

}  // namespace SINTER_ISA_NAMESPACE
}  // namespace sinter::math
