// The contract of lanes.hpp on SIMD registers, for the instruction set that is being compiled for.
#pragma once

#include <cstdint>
#include <type_traits>

#include "math/emulate.hpp"
#include "math/helpers.hpp"
#include "math/lanes.hpp"
#include "math/registers.hpp"

// Returns a `Result` whose register i is the expression.
#define SINTER_EACH_REGISTER(Result, ...)                                 \
  Result result;                                                          \
  _Pragma("GCC unroll 16") for (int i = 0; i < Result::kRegisters; ++i) { \
    result.registers[i] = __VA_ARGS__;                                    \
  }                                                                       \
  return result

namespace sinter::math {
inline namespace SINTER_ISA_NAMESPACE {

/// How many of N lanes, each `bytes` wide, go in one register.
consteval int lanes_per_register(int bytes, int n) {
  return n * bytes < kRegisterBytes ? n : kRegisterBytes / bytes;
}

/// What comparing N elements of `Bytes` each gives.
template <int Bytes, int N>
struct PackMask {
  static constexpr int kRegisters = N / lanes_per_register(Bytes, N);
  using Unit = Register<SignedOfSize<Bytes>, N / kRegisters>;

  typename Unit::Mask registers[kRegisters];

#define SINTER_OPERATOR(op)                                                           \
  SINTER_LANEWISE friend PackMask operator op(const PackMask& a, const PackMask& b) { \
    SINTER_EACH_REGISTER(PackMask, a.registers[i] op b.registers[i]);                 \
  }
  SINTER_OPERATOR(&)
  SINTER_OPERATOR(|)
  SINTER_OPERATOR(^)
#undef SINTER_OPERATOR

  SINTER_LANEWISE friend PackMask operator~(const PackMask& a) {
    SINTER_EACH_REGISTER(PackMask, ~a.registers[i]);
  }

  SINTER_LANEWISE friend bool any(const PackMask& mask) {
    auto merged = mask.registers[0];
#pragma GCC unroll 16
    for (int i = 1; i < kRegisters; ++i) merged |= mask.registers[i];
    return Unit::any(merged);
  }
};

/// N lanes of T, N being a power of two. A pack of several registers interleaves their work.
template <class T, int N>
struct Pack {
  using Element = T;
  template <class U>
  using As = Pack<U, N>;
  using Mask = PackMask<sizeof(T), N>;
  static constexpr int kLanes = N;
  static constexpr int kRegisters = Mask::kRegisters;
  using Unit = Register<T, N / kRegisters>;
  using Vector = typename Unit::Vector;

  Vector registers[kRegisters];

  Pack() = default;
  SINTER_LANEWISE Pack(T value) {
#pragma GCC unroll 16
    for (int i = 0; i < kRegisters; ++i) registers[i] = Unit::broadcast(value);
  }

  /// Memory need not be aligned.
  SINTER_LANEWISE static Pack load(const void* from) {
    SINTER_EACH_REGISTER(Pack, static_cast<const Unaligned*>(from)[i].vector);
  }
  SINTER_LANEWISE void store(void* to) const {
#pragma GCC unroll 16
    for (int i = 0; i < kRegisters; ++i) static_cast<Unaligned*>(to)[i].vector = registers[i];
  }

#define SINTER_OPERATOR(op)                                                                   \
  SINTER_LANEWISE friend Pack operator op(const Pack& a, const Pack& b) {                     \
    SINTER_EACH_REGISTER(Pack, Vector(Wrapping(a.registers[i]) op Wrapping(b.registers[i]))); \
  }
  SINTER_OPERATOR(+)
  SINTER_OPERATOR(-)
  SINTER_OPERATOR(*)
  SINTER_OPERATOR(&)
  SINTER_OPERATOR(|)
  SINTER_OPERATOR(^)
#undef SINTER_OPERATOR

  SINTER_LANEWISE friend Pack operator/(const Pack& a, const Pack& b) {
    SINTER_EACH_REGISTER(Pack, a.registers[i] / b.registers[i]);
  }
  SINTER_LANEWISE friend Pack operator-(const Pack& a) {
    SINTER_EACH_REGISTER(Pack, Vector(-Wrapping(a.registers[i])));
  }
  SINTER_LANEWISE friend Pack operator~(const Pack& a) {
    SINTER_EACH_REGISTER(Pack, ~a.registers[i]);
  }
  SINTER_LANEWISE friend Pack operator<<(const Pack& a, int count) {
    SINTER_EACH_REGISTER(Pack, Vector(Wrapping(a.registers[i]) << count));
  }
  SINTER_LANEWISE friend Pack operator>>(const Pack& a, int count) {
    SINTER_EACH_REGISTER(Pack, a.registers[i] >> count);
  }

#define SINTER_COMPARISON(op, relation, left, right)                                              \
  SINTER_LANEWISE friend Mask operator op(const Pack& a, const Pack& b) {                         \
    SINTER_EACH_REGISTER(                                                                         \
        Mask, Unit::template compare<Relation::relation>(left.registers[i], right.registers[i])); \
  }
  SINTER_COMPARISON(==, Equal, a, b)
  SINTER_COMPARISON(!=, NotEqual, a, b)
  SINTER_COMPARISON(<, Less, a, b)
  SINTER_COMPARISON(<=, LessEqual, a, b)
  SINTER_COMPARISON(>, Less, b, a)
  SINTER_COMPARISON(>=, LessEqual, b, a)
#undef SINTER_COMPARISON

  SINTER_LANEWISE friend Pack select(const Mask& mask, const Pack& a, const Pack& b) {
    SINTER_EACH_REGISTER(Pack, Unit::select(mask.registers[i], a.registers[i], b.registers[i]));
  }
  SINTER_LANEWISE friend Pack min(const Pack& a, const Pack& b) {
    SINTER_EACH_REGISTER(Pack, Unit::min(a.registers[i], b.registers[i]));
  }
  SINTER_LANEWISE friend Pack max(const Pack& a, const Pack& b) {
    SINTER_EACH_REGISTER(Pack, Unit::max(a.registers[i], b.registers[i]));
  }
  SINTER_LANEWISE friend Pack abs(const Pack& a) {
    if constexpr (std::is_floating_point_v<T>) {
      using Signed = typename Unit::Signed;
      SINTER_EACH_REGISTER(Pack, Vector(Signed(a.registers[i]) & ~Signed(-Vector{})));
    } else if constexpr (std::is_signed_v<T>) {
      return max(a, -a);
    } else {
      return a;
    }
  }
  SINTER_LANEWISE friend Pack sqrt(const Pack& a) {
    SINTER_EACH_REGISTER(Pack, Unit::sqrt(a.registers[i]));
  }

  SINTER_LANEWISE friend Pack fma(const Pack& a, const Pack& b, const Pack& c) {
    if constexpr (kHasFma) {
      SINTER_EACH_REGISTER(Pack, Unit::fma(a.registers[i], b.registers[i], c.registers[i]));
    } else {
      SINTER_EACH_REGISTER(Pack, long_fma(a.registers[i], b.registers[i], c.registers[i]));
    }
  }

  SINTER_LANEWISE friend Pack round(const Pack& a) { return a.rounded<Toward::Nearest>(); }
  SINTER_LANEWISE friend Pack floor(const Pack& a) { return a.rounded<Toward::Down>(); }
  SINTER_LANEWISE friend Pack ceil(const Pack& a) { return a.rounded<Toward::Up>(); }
  SINTER_LANEWISE friend Pack trunc(const Pack& a) { return a.rounded<Toward::Zero>(); }

 private:
  struct [[gnu::packed, gnu::may_alias]] Unaligned {
    Vector vector;
  };
  // Signed overflow is undefined in vectors too.
  using Wrapping = typename Register<
      std::conditional_t<std::is_integral_v<T>, std::make_unsigned_t<SignedOfSize<sizeof(T)>>, T>,
      N / kRegisters>::Vector;

  // Inlining its dozens of instructions at every use would gain little and take long to compile.
  [[gnu::noinline]] static Vector long_fma(Vector a, Vector b, Vector c) {
    using One = Pack<T, N / kRegisters>;
    return emulated_fma(One::load(&a), One::load(&b), One::load(&c)).registers[0];
  }

  template <Toward Direction>
  SINTER_LANEWISE Pack rounded() const {
    if constexpr (kHasRounding) {
      SINTER_EACH_REGISTER(Pack, Unit::template round<Direction>(registers[i]));
    } else {
      const Pack& x = *this;
      const Pack size = abs(x), all_whole = Format<T>::kAllWhole;
      const Pack nearest_size = select(size < all_whole, (size + all_whole) - all_whole, size);
      Pack whole = with_sign_of(nearest_size, x);
      if constexpr (Direction == Toward::Down) whole = select(whole > x, whole - 1, whole);
      if constexpr (Direction == Toward::Up) whole = select(whole < x, whole + 1, whole);
      if constexpr (Direction == Toward::Zero) {
        whole = select(nearest_size > size, nearest_size - 1, nearest_size);
      }
      return with_sign_of(abs(whole), x);
    }
  }
};

template <class U, class T, int N>
SINTER_LANEWISE Pack<U, N> bitcast(const Pack<T, N>& a) {
  static_assert(sizeof(U) == sizeof(T));
  using Result = Pack<U, N>;
  SINTER_EACH_REGISTER(Result, typename Result::Vector(a.registers[i]));
}

template <class U, class T, int N>
SINTER_LANEWISE Pack<U, N> convert(const Pack<T, N>& a) {
  using Result = Pack<U, N>;
  if constexpr (sizeof(U) == sizeof(T)) {
    SINTER_EACH_REGISTER(Result, __builtin_convertvector(a.registers[i], typename Result::Vector));
  } else {
    // A register of the narrower type at a time.
    constexpr int kStep = lanes_per_register(sizeof(U) < sizeof(T) ? sizeof(U) : sizeof(T), N);
    using From [[gnu::vector_size(kStep * sizeof(T))]] = T;
    using To [[gnu::vector_size(kStep * sizeof(U))]] = U;
    Result result;
#pragma GCC unroll 16
    for (int i = 0; i < N / kStep; ++i) {
      From from;
      __builtin_memcpy(&from, reinterpret_cast<const char*>(&a) + i * sizeof from, sizeof from);
      const To to = __builtin_convertvector(from, To);
      __builtin_memcpy(reinterpret_cast<char*>(&result) + i * sizeof to, &to, sizeof to);
    }
    return result;
  }
}

template <int N>
SINTER_LANEWISE Pack<uint64_t, N> multiply_low_half(const Pack<uint64_t, N>& a, uint32_t b) {
  using Result = Pack<uint64_t, N>;
  using Unit = typename Result::Unit;
  SINTER_EACH_REGISTER(Result, Unit::multiply_low_halves(a.registers[i], Unit::broadcast(b)));
}

template <class T, int Size, class I, int N>
SINTER_LANEWISE Pack<T, N> lookup(const T (&table)[Size], const Pack<I, N>& index) {
  static_assert(sizeof(I) == sizeof(T));
  using Result = Pack<T, N>;
  using Unit = typename Result::Unit;
  SINTER_EACH_REGISTER(Result, Unit::lookup(table, typename Unit::Signed(index.registers[i])));
}

template <int Bytes, int N, class Usual, class Careful>
[[gnu::flatten]] SINTER_LANEWISE auto rarely(const PackMask<Bytes, N>& mask, Usual usual,
                                             Careful careful) {
  if (__builtin_expect(any(mask), 0)) return careful();
  return usual();
}

template <class T, int N>
SINTER_LANEWISE Pack<T, N> call_helper(Helper helper, const Pack<T, N>& a, const Pack<T, N>& b,
                                       const Pack<T, N>& c = T{}) {
  T out[N], first[N], second[N];
  a.store(first);
  b.store(second);
  c.store(out);
  const void* entry = helper_table()[static_cast<int>(helper)];
  reinterpret_cast<HelperFunction>(const_cast<void*>(entry))(out, first, second, N);
  return Pack<T, N>::load(out);
}

}  // namespace SINTER_ISA_NAMESPACE
}  // namespace sinter::math

#undef SINTER_EACH_REGISTER
