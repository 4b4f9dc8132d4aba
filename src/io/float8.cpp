#include "io/float8.hpp"

#include <array>

namespace sinter::io {
namespace {

constexpr int kSign = 0x8000, kInfinity = 0x7f80, kNan = 0x7fc0, kFractionBits = 7, kBias = 127;

// In integers, since a program may have set the CPU to flush small floats to zero.
int bfloat16_bits(const Float8& format, int byte) {
  using enum Float8::Specials;
  if (format.specials == PowerOfTwo)
    return byte == 0xff ? kNan : byte == 0 ? 1 << (kFractionBits - 1) : byte << kFractionBits;

  const int sign = byte & 0x80 ? kSign : 0, magnitude = byte & 0x7f;
  const int one = 1 << format.fraction_bits;
  int exponent = magnitude / one, fraction = magnitude % one;
  if (format.specials == NegativeZeroIsNan && byte == 0x80) return kNan;
  if (format.specials == TopIsNan && magnitude == 0x7f) return sign | kNan;
  if (format.specials == Ieee && exponent == 0x7f / one)
    return sign | (fraction ? kNan : kInfinity);
  if (magnitude == 0) return sign;
  if (exponent == 0)  // a subnormal, which BFloat16 holds as a normal number
    for (exponent = 1; fraction < one; fraction *= 2) --exponent;
  return sign | (exponent - format.bias + kBias) << kFractionBits |
         (fraction % one) << (kFractionBits - format.fraction_bits);
}

}  // namespace

void widen_in_place(const Float8& format, void* elements, uint64_t count) {
  std::array<uint16_t, 256> table;
  for (int byte = 0; byte < 256; ++byte)
    table[byte] = static_cast<uint16_t>(bfloat16_bits(format, byte));
  const uint8_t* const narrow = static_cast<const uint8_t*>(elements) + count;
  for (uint64_t i = 0; i < count; ++i) static_cast<uint16_t*>(elements)[i] = table[narrow[i]];
}

}  // namespace sinter::io
