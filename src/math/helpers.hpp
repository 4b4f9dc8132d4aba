// Precompiled scalar functions for rare slow cases. They give the same bits on every CPU and libc.
#pragma once

#include <cstdint>

namespace sinter::math {

/// Native code stores these numbers, so new ones go at the end. The suffix is the elements' width.
enum class Helper : uint8_t {
  Fma64,  ///< a * b + out
  Fmod32,
  Fmod64,
  // The rest reduce an `a` whose size is at least 1, and ignore b.
  SineAngle64,          ///< the r within pi/2 of 0 whose sine is sin(a)
  CosineAngle64,        ///< the r within pi/2 of 0 whose sine is cos(a)
  TangentAngle64,       ///< the r within pi/4 of 0 that is a less a multiple of pi/2
  TangentIsInverted64,  ///< 0 if that multiple is even, else not
};

/// Works on arrays of `count` elements.
using HelperFunction = void (*)(void* out, const void* a, const void* b, int64_t count);

/// A HelperFunction for each Helper.
const void* const* helper_table();

}  // namespace sinter::math
