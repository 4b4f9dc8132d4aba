// The primitives on one lane, without branches that would keep their loops from being vectorized.
#pragma once

#include <limits>

#include "interpreter/loops/level.hpp"

namespace sinter::interpreter::SINTER_LEVEL::op {

// C++ would promote a short unsigned integer to int, whose overflow is undefined.
template <class T>
auto wrapping(T a) {
  return static_cast<decltype(Signless<T>{} + 0u)>(a);
}

template <class T>
inline constexpr Bits<T> kSignBit = Bits<T>{1} << (8 * sizeof(T) - 1);

#define SINTER_OPERATION(Name, Result, parameters, expression) \
  struct Name {                                                \
    template <class T>                                         \
    static Result apply parameters {                           \
      return static_cast<Result>(expression);                  \
    }                                                          \
  };
SINTER_OPERATION(Add, T, (T a, T b), a + b)
SINTER_OPERATION(Sub, T, (T a, T b), a - b)
SINTER_OPERATION(Mul, T, (T a, T b), wrapping(a) * b)
SINTER_OPERATION(Neg, T, (T a), -wrapping(a))
SINTER_OPERATION(Min, T, (T a, T b), a < b ? a : b)
SINTER_OPERATION(Max, T, (T a, T b), a > b ? a : b)
SINTER_OPERATION(MinOrNan, T, (T a, T b), __builtin_isnan(a) ? a : Min::apply(a, b))
SINTER_OPERATION(MaxOrNan, T, (T a, T b), __builtin_isnan(a) ? a : Max::apply(a, b))
SINTER_OPERATION(UnpackBFloat16, uint32_t, (T a), uint32_t{a} << 16)
SINTER_OPERATION(PackBFloat16, uint16_t, (T a), a >> 16)
SINTER_OPERATION(And, T, (T a, T b), (a & b))
SINTER_OPERATION(Or, T, (T a, T b), a | b)
SINTER_OPERATION(Xor, T, (T a, T b), a ^ b)
SINTER_OPERATION(Shl, T, (T a, T b), wrapping(a) << (b & (8 * sizeof(T) - 1)))
SINTER_OPERATION(Shr, T, (T a, T b), a >> (b & (8 * sizeof(T) - 1)))
SINTER_OPERATION(Eq, Bool, (T a, T b), a == b)
SINTER_OPERATION(Ne, Bool, (T a, T b), a != b)
SINTER_OPERATION(Lt, Bool, (T a, T b), a < b)
SINTER_OPERATION(Le, Bool, (T a, T b), a <= b)
SINTER_OPERATION(NonZero, Bool, (T a), a != 0)
SINTER_OPERATION(Select, T, (Bool a, T b, T c), a ? b : c)
#undef SINTER_OPERATION

#define SINTER_FLOAT_OPERATION(Name, builtin)                         \
  struct Name {                                                       \
    static float apply(float a) { return __builtin_##builtin##f(a); } \
    static double apply(double a) { return __builtin_##builtin(a); }  \
  };
SINTER_FLOAT_OPERATION(Sqrt, sqrt)
SINTER_FLOAT_OPERATION(Floor, floor)
SINTER_FLOAT_OPERATION(Ceil, ceil)
SINTER_FLOAT_OPERATION(Trunc, trunc)
SINTER_FLOAT_OPERATION(Round, rint)
#undef SINTER_FLOAT_OPERATION

struct Abs {
  template <class T>
  static T apply(T a) {
    if constexpr (std::is_floating_point_v<T>)
      return from_bits<T>(bits_of(a) & ~kSignBit<T>);
    else if constexpr (std::is_signed_v<T>)
      return a < 0 ? Neg::apply(a) : a;
    else
      return a;
  }
};

// No CPU divides vectors of integers, but a float twice as wide rounds to the right quotient.
template <bool kFloors, class T>
T divide_as_floats(T a, T b) {
  using Real = std::conditional_t<sizeof(T) <= 2, float, double>;
  using Whole = std::conditional_t<sizeof(T) <= 2, int32_t, T>;
  // 0 and -1 become 1 by arithmetic, since GCC would branch on a choice that a scalar makes.
  const T two_if_negating = 2 * (std::is_signed_v<T> && b == static_cast<T>(-1));
  const auto divisor = static_cast<T>(b + (b == 0) + two_if_negating);
  const Real quotient = static_cast<Real>(a) / static_cast<Real>(divisor);
  auto whole = static_cast<Whole>(quotient);
  if constexpr (kFloors) whole -= static_cast<Real>(whole) > quotient;
  return Mul::apply(static_cast<T>(whole), static_cast<T>(1 - two_if_negating));
}

struct Div {
  template <class T>
  static T apply(T a, T b) {
    if constexpr (std::is_floating_point_v<T>)
      return a / b;
    else if constexpr (sizeof(T) < 8)
      return divide_as_floats<false>(a, b);
    else if (std::is_signed_v<T> && b == static_cast<T>(-1))
      return Neg::apply(a);
    else
      return b == 0 ? a : a / b;
  }
};

struct FloorDiv {
  template <class T>
  static T apply(T a, T b) {
    if constexpr (sizeof(T) < 8) {
      return divide_as_floats<true>(a, b);
    } else {
      if (b == 0 || b == -1) return Div::apply(a, b);
      // A quotient that was truncated upward leaves a remainder of the other sign than b's.
      return a / b - ((a % b != 0) & ((a % b ^ b) < 0));
    }
  }
};

template <class To>
struct Convert {
  template <class From>
  static To apply(From a) {
    if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
      constexpr To kLeast = std::numeric_limits<To>::min(), kMost = std::numeric_limits<To>::max();
      constexpr auto kLow = static_cast<From>(kLeast);
      constexpr From kAbove = static_cast<From>(To{kMost / 2 + 1}) * 2;
      const From raised = a < kLow ? kLow : a;
      const auto converted = static_cast<To>(raised < kAbove ? raised : 0);
      return a >= kAbove ? kMost : converted;
    } else {
      return static_cast<To>(a);
    }
  }
};

// Combine::Min and Max of floats. Taken both ways round, Min or Max gives one value twice, or the
// two zeros, or a NaN among the two, which stays one whatever bits are added.
struct Least {
  template <class T>
  static T apply(T a, T b) {
    return from_bits<T>(bits_of(Min::apply(a, b)) | bits_of(Min::apply(b, a)));
  }
};

struct Greatest {
  template <class T>
  static T apply(T a, T b) {
    const Bits<T> x = bits_of(Max::apply(a, b)), y = bits_of(Max::apply(b, a));
    return from_bits<T>((x | y) ^ ((x ^ y) & kSignBit<T>));
  }
};

}  // namespace sinter::interpreter::SINTER_LEVEL::op
