// Functions that work on integers or on the bits of floats.
#pragma once

#include <cstdint>

#include "math/floats.hpp"

namespace sinter::math {

template <Lanes V>
SINTER_LANEWISE V round_to_bfloat16(const V& x) {
  using U = Bits<V>;
  const U bits = bits_of(x);
  const U rounded = (bits + U(0x7fffU) + ((bits >> 16) & U(1U))) & U(0xffff0000U);
  return from_bits(select(x == x, rounded, U(0x7fc00000U)));
}

template <Lanes V>
SINTER_LANEWISE V integer_pow(const V& base, const V& exponent) {
  const V zero = int64_t{0}, one = int64_t{1};
  V result = one, square = base;
  const auto take_bits = [&](V product, int from, int to) {
    for (int bit = from; bit < to; ++bit) {
      product = select((exponent << (63 - bit)) < zero, product * square, product);
      square = square * square;
    }
    return product;
  };
  // Higher exponents overflow for every base but 0, 1 and -1.
  constexpr int kUsualBits = 6;
  result = take_bits(result, 0, kUsualBits);
  result = rarely(
      exponent >= V(int64_t{1} << kUsualBits), [&] { return result; },
      [&] { return take_bits(result, kUsualBits, 63); });
  return select((exponent < zero) & (abs(base) != one), zero, result);
}

template <Lanes V>
SINTER_LANEWISE V philox(const V& counter, const V& key) {
  // Each 32-bit word has a 64-bit lane, whose upper half may hold anything.
  const V low = uint64_t{0xffffffff};
  V word0 = counter, word1 = counter >> 32, word2 = uint64_t{0}, word3 = uint64_t{0};
  V key0 = key, key1 = key >> 32;
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round) {
    const V product0 = (word0 & low) * V(uint64_t{0xd2511f53});
    const V product2 = (word2 & low) * V(uint64_t{0xcd9e8d57});
    word0 = (product2 >> 32) ^ word1 ^ key0;
    word2 = (product0 >> 32) ^ word3 ^ key1;
    word1 = product2;
    word3 = product0;
    key0 = key0 + V(uint64_t{0x9e3779b9});
    key1 = key1 + V(uint64_t{0xbb67ae85});
  }
  return (word0 & low) | (word1 << 32);
}

}  // namespace sinter::math
