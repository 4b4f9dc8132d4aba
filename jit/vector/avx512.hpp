// The instructions of AVX-512 for which LLVM's IR has no word. They take vectors of floats.
#pragma once

#include "jit/llvm/emitter.hpp"

namespace sinter::jit::avx512 {

enum class Range : uint8_t { MinSize = 2, Min = 4, Max = 5 };

/// Orders -0 below +0, but ignores a NaN. MinSize keeps the sign of `a`.
Value range(Range which, const Value& a, const Value& b);
/// a * 2^n, rounded once, for a whole, infinite or NaN `n`.
Value scale(const Value& a, const Value& n);
/// I32 from Float32, to the nearest or towards 0. What does not fit becomes the least integer.
Value to_integers(const Value& a, bool rounds);

}  // namespace sinter::jit::avx512
