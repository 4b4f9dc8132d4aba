// What each Link does to a vector, for chains and for tight loops.
#pragma once

#include "interpreter/loops/level.hpp"
#include "math/bitwise.hpp"
#include "math/pack.hpp"

// clang-format off
#define SINTER_BINARY_LINKS(X)                                                                   \
  X(Add) X(Subtract) X(SubtractFrom) X(Multiply) X(Divide) X(DivideInto) X(Min) X(MinAfter)      \
  X(Max) X(MaxAfter) X(MinOrNan) X(MinOrNanAfter) X(MaxOrNan) X(MaxOrNanAfter) X(Least) X(Greatest)
#define SINTER_UNARY_LINKS(X) X(Square) X(Sqrt) X(Neg) X(Abs) X(RoundToBFloat16)
// clang-format on

namespace sinter::interpreter::SINTER_LEVEL {

template <class V>
SINTER_LANEWISE V rounded_to_bfloat16(const V& t) {
  if constexpr (sizeof(typename V::Element) == 4) return math::round_to_bfloat16(t);
  return t;
}

/// A unary link ignores `c`.
template <Link kLink, class V>
SINTER_LANEWISE V combined(const V& t, [[maybe_unused]] const V& c) {
  using math::bits_of, math::from_bits;
  if constexpr (kLink == Link::Add) return t + c;
  if constexpr (kLink == Link::Subtract) return t - c;
  if constexpr (kLink == Link::SubtractFrom) return c - t;
  if constexpr (kLink == Link::Multiply) return t * c;
  if constexpr (kLink == Link::Divide) return t / c;
  if constexpr (kLink == Link::DivideInto) return c / t;
  if constexpr (kLink == Link::Min) return min(t, c);
  if constexpr (kLink == Link::MinAfter) return min(c, t);
  if constexpr (kLink == Link::Max) return max(t, c);
  if constexpr (kLink == Link::MaxAfter) return max(c, t);
  if constexpr (kLink == Link::MinOrNan) return select(math::is_nan(t), t, min(t, c));
  if constexpr (kLink == Link::MinOrNanAfter) return select(math::is_nan(c), c, min(c, t));
  if constexpr (kLink == Link::MaxOrNan) return select(math::is_nan(t), t, max(t, c));
  if constexpr (kLink == Link::MaxOrNanAfter) return select(math::is_nan(c), c, max(c, t));
  if constexpr (kLink == Link::Square) return t * t;
  if constexpr (kLink == Link::Sqrt) return sqrt(t);
  if constexpr (kLink == Link::Neg) return -t;
  if constexpr (kLink == Link::Abs) return abs(t);
  if constexpr (kLink == Link::RoundToBFloat16) return rounded_to_bfloat16(t);
  // These two are op::Least and op::Greatest.
  if constexpr (kLink == Link::Least) return from_bits(bits_of(min(t, c)) | bits_of(min(c, t)));
  if constexpr (kLink == Link::Greatest) {
    const auto x = bits_of(max(t, c)), y = bits_of(max(c, t));
    return from_bits((x | y) ^ math::sign_bit(from_bits(x ^ y)));
  }
}

}  // namespace sinter::interpreter::SINTER_LEVEL
