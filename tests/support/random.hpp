// Random choices that a seed fixes on every platform, which those of <random> are not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <utility>

namespace sinter::test {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) { state_ = bits(); }

  /// SplitMix64.
  uint64_t bits() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  int below(int64_t count) { return static_cast<int>((bits() >> 32) * count >> 32); }
  /// Both ends included.
  int between(int64_t low, int64_t high) { return static_cast<int>(low + below(high - low + 1)); }
  bool percent(int chance) { return below(100) < chance; }
  /// From -1 to 1.
  double real() { return static_cast<double>(static_cast<int64_t>(bits())) * 0x1p-63; }

  template <class Range>
  auto one_of(const Range& range) {
    return std::begin(range)[below(std::ssize(range))];
  }
  template <class T>
  T one_of(std::initializer_list<T> list) {
    return list.begin()[below(std::ssize(list))];
  }

  template <class Range>
  void shuffle(Range& range) {
    for (auto left = std::ssize(range); left > 1; --left)
      std::swap(range[left - 1], range[below(left)]);
  }

 private:
  uint64_t state_;
};

}  // namespace sinter::test
