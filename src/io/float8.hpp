// The 8-bit floats of published models. Each of their values is also a BFloat16.
#pragma once

#include <cstdint>

namespace sinter::io {

struct Float8 {
  enum class Specials : uint8_t {
    Ieee,               ///< the top exponent holds the infinities and NaNs
    TopIsNan,           ///< no infinity; with all but the sign bit set, it is NaN
    NegativeZeroIsNan,  ///< no infinity, and one NaN
    PowerOfTwo,         ///< no sign, fraction or zero; with all bits set, it is NaN
  };

  int fraction_bits, bias;
  Specials specials;
};

inline constexpr Float8 kE4M3{3, 7, Float8::Specials::TopIsNan};
inline constexpr Float8 kE5M2{2, 15, Float8::Specials::Ieee};
inline constexpr Float8 kE4M3Fnuz{3, 8, Float8::Specials::NegativeZeroIsNan};
inline constexpr Float8 kE5M2Fnuz{2, 16, Float8::Specials::NegativeZeroIsNan};
inline constexpr Float8 kE8M0{0, 127, Float8::Specials::PowerOfTwo};

/// `elements` has room for `count` BFloat16s, and its second half holds them in the given format.
void widen_in_place(const Float8& format, void* elements, uint64_t count);

}  // namespace sinter::io
