// Converting between Float16 and Float32, a register at a time.
#pragma once

#include "interpreter/loops/level.hpp"
#include "math/pack.hpp"

namespace sinter::interpreter::SINTER_LEVEL {

using Floats = math::Pack<float, kVectorBytes / sizeof(float)>;
using Halves = math::Pack<uint16_t, Floats::kLanes>;

inline Floats from_halves(const Halves& halves) {
  [[maybe_unused]] const auto bits = halves.registers[0];
#if defined(__AVX512F__)
  return __builtin_bit_cast(Floats, _mm512_maskz_cvtph_ps(0xffff, __m256i(bits)));
#elif defined(__AVX2__) && defined(__F16C__)
  return __builtin_bit_cast(Floats, _mm256_cvtph_ps(__m128i(bits)));
#elif defined(__aarch64__)
  return __builtin_bit_cast(Floats, vcvt_f32_f16(float16x4_t(bits)));
#else
  return math::emulated_from_half(math::convert<uint32_t>(halves));
#endif
}

inline Halves to_halves(const Floats& floats) {
  [[maybe_unused]] const auto values = floats.registers[0];
#if defined(__AVX512F__)
  return __builtin_bit_cast(Halves, _mm512_maskz_cvtps_ph(0xffff, values, 0));
#elif defined(__AVX2__) && defined(__F16C__)
  return __builtin_bit_cast(Halves, _mm256_cvtps_ph(values, 0));
#elif defined(__aarch64__)
  return __builtin_bit_cast(Halves, vcvt_f16_f32(values));
#else
  return math::convert<uint16_t>(math::emulated_to_half(floats));
#endif
}

}  // namespace sinter::interpreter::SINTER_LEVEL
