// Complex numbers in vector lanes, and how they get there.
#pragma once

#include <utility>

#include "interpreter/lanes.hpp"
#include "interpreter/loops/square.hpp"

namespace sinter::interpreter::SINTER_LEVEL {

using Floats [[gnu::vector_size(kVectorBytes)]] = float;
using Doubles [[gnu::vector_size(kVectorBytes)]] = double;

/// Of real numbers or of vectors.
template <class V>
struct Complex {
  V re, im;

  Complex operator-() const { return {-re, -im}; }
  Complex operator+(const Complex& z) const { return {re + z.re, im + z.im}; }
  Complex operator-(const Complex& z) const { return {re - z.re, im - z.im}; }
  template <class W>
  Complex operator*(const Complex<W>& z) const {
    return {re * z.re - im * z.im, re * z.im + im * z.re};
  }
  template <class W>
  Complex scaled(W factor) const {
    return {re * factor, im * factor};
  }
  Complex conj() const { return {re, -im}; }
  /// `*this + i z` and `*this - i z`.
  Complex plus_turned(const Complex& z) const { return {re - z.im, im + z.re}; }
  Complex minus_turned(const Complex& z) const { return {re + z.im, im - z.re}; }
};

template <class T>
class InLanes {
 public:
  static constexpr int kLanes = kVectorBytes / sizeof(T);
  using Vector = std::conditional_t<std::is_same_v<T, float>, Floats, Doubles>;

  /// kLanes complex numbers that follow each other in memory, from the last if `kReversed`.
  template <bool kReversed = false>
  static Complex<Vector> load(const T* from) {
    Vector low, high;
    __builtin_memcpy(&low, from, sizeof low);
    __builtin_memcpy(&high, from + kLanes, sizeof high);
    const Vector even = parts<0, kReversed>(low, high, Lanes{}),
                 odd = parts<1, kReversed>(low, high, Lanes{});
    return {unzip<0, kReversed>(even, odd, Lanes{}), unzip<1, kReversed>(even, odd, Lanes{})};
  }
  template <bool kReversed = false>
  static void store(T* to, const Complex<Vector>& z) {
    const Vector even = zip<0, kReversed>(z, Lanes{}), odd = zip<1, kReversed>(z, Lanes{});
    const Vector low = half<0, kReversed>(even, odd, Lanes{}),
                 high = half<1, kReversed>(even, odd, Lanes{});
    __builtin_memcpy(to, &low, sizeof low);
    __builtin_memcpy(to + kLanes, &high, sizeof high);
  }

  [[gnu::flatten]] static void enter(const void* const* rows, int64_t shift, const Moves& moves,
                                     void* buffer) {
    const T* in_memory[kLanes];
    for (int lane = 0; lane < kLanes; ++lane)
      in_memory[lane] = static_cast<const T*>(rows[lane]) + shift;
    const auto in_buffer = [=, places = moves.places](int64_t i) {
      return static_cast<T*>(buffer) + int64_t{places[i]} * kLanes;
    };
    for_each_move(
        moves,
        [&](int64_t first) {
          Square<T, kLanes>::transpose([&](int lane) { return in_memory[lane] + first; },
                                       [&](int i) { return in_buffer(first + i); });
        },
        [&](int64_t i, int64_t offset) {
          const Vector gathered = gather(in_memory, offset, Lanes{});
          __builtin_memcpy(in_buffer(i), &gathered, sizeof gathered);
        });
  }

  [[gnu::flatten]] static void leave(void* const* rows, int64_t shift, const Moves& moves,
                                     const void* buffer) {
    T* in_memory[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) in_memory[lane] = static_cast<T*>(rows[lane]) + shift;
    const auto in_buffer = [=, places = moves.places](int64_t i) {
      return static_cast<const T*>(buffer) + int64_t{places[i]} * kLanes;
    };
    for_each_move(
        moves,
        [&](int64_t first) {
          Square<T, kLanes>::transpose([&](int i) { return in_buffer(first + i); },
                                       [&](int lane) { return in_memory[lane] + first; });
        },
        [&](int64_t i, int64_t offset) { scatter(in_buffer(i), in_memory, offset, Lanes{}); });
  }

  // The next columns are fetched meanwhile, since rows may be too far apart for the CPU to follow.
  static void enter_columns(const void* first, int64_t stride, int count, const Moves& moves,
                            void* buffer) {
    auto* vectors = static_cast<Vector*>(buffer);
    const T* row = static_cast<const T*>(first);
    T partial[2 * kLanes] = {};
    for (int64_t i = 0; i < moves.count; i += 2, row += stride) {
      __builtin_prefetch(row + 4 * kLanes - 1);
      if (count < kLanes) copy_numbers(row, count, partial);
      const auto [re, im] = load(count < kLanes ? partial : row);
      vectors[moves.places[i]] = re;
      vectors[moves.places[i + 1]] = im;
    }
  }

  static void leave_columns(void* first, int64_t stride, int count, const Moves& moves,
                            const void* buffer) {
    const auto* vectors = static_cast<const Vector*>(buffer);
    T* row = static_cast<T*>(first);
    T partial[2 * kLanes];
    for (int64_t i = 0; i < moves.count; i += 2, row += stride) {
      store(count < kLanes ? partial : row,
            {vectors[moves.places[i]], vectors[moves.places[i + 1]]});
      if (count < kLanes) copy_numbers(partial, count, row);
    }
  }

 private:
  using Lanes = std::make_integer_sequence<int, kLanes>;

  static constexpr int kPart = kPartBytes / sizeof(T), kParts = kLanes / kPart;

  // Each of these either moves whole parts of the registers, or stays within them.
  template <int kOdd, bool kReversed, int... kLane>
  static Vector parts(Vector low, Vector high, std::integer_sequence<int, kLane...>) {
    return __builtin_shufflevector(
        low, high,
        ((2 * turned<kReversed>(kLane / kPart, kParts) + kOdd) * kPart + kLane % kPart)...);
  }
  template <int kImaginary, bool kReversed, int... kLane>
  static Vector unzip(Vector even, Vector odd, std::integer_sequence<int, kLane...>) {
    return __builtin_shufflevector(
        even, odd,
        (in_pair(kLane / kPart, 2 * turned<kReversed>(kLane % kPart, kPart) + kImaginary))...);
  }
  template <int kOdd, bool kReversed, int... kLane>
  static Vector zip(const Complex<Vector>& z, std::integer_sequence<int, kLane...>) {
    return __builtin_shufflevector(
        z.re, z.im,
        (kLane / kPart * kPart + turned<kReversed>((kOdd * kPart + kLane % kPart) / 2, kPart) +
         kLane % 2 * kLanes)...);
  }
  template <int kHigh, bool kReversed, int... kLane>
  static Vector half(Vector even, Vector odd, std::integer_sequence<int, kLane...>) {
    return __builtin_shufflevector(
        even, odd,
        (in_pair(turned<kReversed>((kHigh * kLanes + kLane) / (2 * kPart), kParts),
                 (kHigh * kLanes + kLane) % (2 * kPart)))...);
  }

  template <bool kReversed>
  static constexpr int turned(int i, int count) {
    return kReversed ? count - 1 - i : i;
  }
  // Element `i` of one part of two vectors, which follow each other.
  static constexpr int in_pair(int part, int i) {
    return part * kPart + i % kPart + i / kPart * kLanes;
  }

  template <int... kLane>
  static Vector gather(const T* const* rows, int64_t offset, std::integer_sequence<int, kLane...>) {
    return Vector{rows[kLane][offset]...};
  }
  template <int... kLane>
  static void scatter(const T* lanes, T* const* rows, int64_t offset,
                      std::integer_sequence<int, kLane...>) {
    ((rows[kLane][offset] = lanes[kLane]), ...);
  }

  static void copy_numbers(const T* from, int count, T* to) {
    for (int i = 0; i < 2 * count; ++i) to[i] = from[i];
  }

  // In squares if it can. The last of those overlaps the one before it.
  template <class MoveSquare, class MoveOne>
  static void for_each_move(Moves moves, MoveSquare move_square, MoveOne move_one) {
    const int64_t count = moves.count;
    if (!moves.offsets && count >= kLanes) {
      for (int64_t first = 0; first < count; first += kLanes)
        move_square(first + kLanes < count ? first : count - kLanes);
      return;
    }
    for (int64_t i = 0; i < count; ++i) move_one(i, moves.offsets ? moves.offsets[i] : i);
  }
};

}  // namespace sinter::interpreter::SINTER_LEVEL
