// Functions that work on integers or on the bits of floats.
#pragma once

#include <cstdint>

#include "math/floats.hpp"

namespace sinter::math {

template <Lanes V>
SINTER_LANEWISE V round_to_bfloat16(const V& x) {
  using U = Bits<V>;
  const U bits = bits_of(x);
  const U rounded = (bits + 0x7fff + ((bits >> 16) & 1)) & 0xffff0000;
  return from_bits(select(is_nan(x), 0x7fc00000, rounded));
}

template <Lanes V>
SINTER_LANEWISE V integer_pow(const V& base, const V& exponent) {
  V square = base;
  const auto take_bits = [&](V product, int from, int to) {
    for (int bit = from; bit < to; ++bit) {
      product = select((exponent << (63 - bit)) < 0, product * square, product);
      square = square * square;
    }
    return product;
  };
  // Higher exponents overflow for every base but 0, 1 and -1.
  constexpr int kUsualBits = 6;
  const V usual = take_bits(1, 0, kUsualBits);
  const V result = rarely(
      exponent >= 1 << kUsualBits, [&] { return usual; },
      [&] { return take_bits(usual, kUsualBits, 63); });
  return select((exponent < 0) & (abs(base) != 1), 0, result);
}

/// The 64-bit product of the low 32 bits of a's lanes and b. LLVM finds the instruction for this,
/// and Pack has an overload because GCC does not.
template <Lanes V>
SINTER_LANEWISE V multiply_low_half(const V& a, uint32_t b) {
  return (a & 0xffffffff) * b;
}

template <Lanes V>
SINTER_LANEWISE V philox(const V& counter, const V& key) {
  // Each 32-bit word has a 64-bit lane, whose upper half may hold anything.
  V word0 = counter, word1 = counter >> 32, word2 = 0, word3 = 0;
  V key0 = key, key1 = key >> 32;
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round) {
    const V product0 = multiply_low_half(word0, 0xd2511f53);
    const V product2 = multiply_low_half(word2, 0xcd9e8d57);
    word0 = (product2 >> 32) ^ word1 ^ key0;
    word2 = (product0 >> 32) ^ word3 ^ key1;
    word1 = product2;
    word3 = product0;
    key0 = key0 + 0x9e3779b9;
    key1 = key1 + 0xbb67ae85;
  }
  return (word0 & 0xffffffff) | (word1 << 32);
}

}  // namespace sinter::math
