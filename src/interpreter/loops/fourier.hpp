// The arithmetic of Fourier transforms.
#pragma once

#include "interpreter/loops/lanes.hpp"

namespace sinter::interpreter::SINTER_LEVEL {

template <class T>
class Fourier {
 public:
  static void transform(const Passes& passes, double scale, const void* turns, void* buffer) {
    auto* const data = static_cast<Lanes*>(buffer);
    const auto* roots = static_cast<const One*>(passes.factors);
    int64_t span = 1;
    for (int i = 0; i < passes.count; ++i) {
      const int radix = passes.radices[i];
      const auto run = radix == 4   ? pass<4>
                       : radix == 2 ? pass<2>
                       : radix == 3 ? pass<3>
                       : radix == 5 ? pass<5>
                                    : pass<kAnyOdd>;
      run(radix, span, roots, data, data + passes.length);
      roots += radix + span * (radix - 1);
      span *= radix;
    }
    if (scale != 1)
      for (int64_t i = 0; i < span; ++i) data[i] = data[i].scaled(static_cast<T>(scale));
    if (turns)
      for (int64_t i = 0; i < span; ++i) data[i] = data[i] * static_cast<const Lanes*>(turns)[i];
  }

  static void multiply(const void* a, const void* b, int64_t count, void* out) {
    const auto *x = static_cast<const T*>(a), *y = static_cast<const T*>(b);
    auto* z = static_cast<T*>(out);
    int64_t i = 0;
    for (; i + 2 * kLanes <= 2 * count; i += 2 * kLanes)
      Moving::store(z + i, Moving::load(x + i) * Moving::load(y + i));
    for (; i < 2 * count; i += 2) put(z + i, one_at(x + i) * one_at(y + i));
  }

  // Element k goes with element `half - k`. The middle one goes with itself, and is written twice.
  static void untangle(const void* from, const void* factors, int64_t half, double scale,
                       void* to) {
    const auto *x = static_cast<const T*>(from), *w = static_cast<const T*>(factors);
    auto* y = static_cast<T*>(to);
    int64_t k = 1;
    for (; k + kLanes - 1 <= half / 2; k += kLanes) {
      const int64_t mirrored = 2 * (half - k - (kLanes - 1));
      Lanes low = Moving::load(x + 2 * k), high = Moving::template load<true>(x + mirrored);
      untangle_pair(low, high, Moving::load(w + 2 * k), static_cast<T>(scale));
      Moving::template store<true>(y + mirrored, high);
      Moving::store(y + 2 * k, low);
    }
    for (; k <= half / 2; ++k) {
      One low = one_at(x + 2 * k), high = one_at(x + 2 * (half - k));
      untangle_pair(low, high, one_at(w + 2 * k), static_cast<T>(scale));
      put(y + 2 * (half - k), high);
      put(y + 2 * k, low);
    }
  }

 private:
  using Moving = InLanes<T>;
  using One = Complex<T>;
  using Lanes = Complex<typename Moving::Vector>;
  static constexpr int kLanes = Moving::kLanes, kAnyOdd = kLargestRadix;

  static One one_at(const T* parts) { return {parts[0], parts[1]}; }
  // If GCC's vectorizer saw a product here, it would make an `fma` of it, whatever it is told.
  static void put(T* parts, One z) {
    T re = z.re, im = z.im;
    asm("" : "+r"(re), "+r"(im));
    parts[0] = re;
    parts[1] = im;
  }

  template <class Z>
  static void untangle_pair(Z& low, Z& high, const Z& factor, T scale) {
    const Z even = low + high.conj(), odd = (low - high.conj()) * factor;
    low = (even + odd).scaled(scale);
    high = (even - odd).scaled(scale).conj();
  }

  // The first twiddle factors are all 1.
  template <int kRadix>
  [[gnu::flatten]] static void pass(int any_radix, int64_t span, const One* roots, Lanes* data,
                                    const Lanes* end) {
    const int radix = kRadix == kAnyOdd ? any_radix : kRadix;
    constexpr bool kIsUnrolled = kRadix != kAnyOdd;
    for (; data != end; data += radix * span) {
      const One* twiddles = roots + radix;
      for (int64_t j = 0; j < span; ++j, twiddles += radix - 1) {
        Lanes x[kRadix];
        x[0] = data[j];
        repeat<kIsUnrolled>(1, radix, [&](int q) { x[q] = data[j + q * span]; });
        if (j > 0) repeat<kIsUnrolled>(1, radix, [&](int q) { x[q] = x[q] * twiddles[q - 1]; });
        if constexpr (kRadix % 2 == 0)
          butterfly(x, data + j, span);
        else
          odd_butterfly<kIsUnrolled>(radix, roots, x, data + j, span);
      }
    }
  }

  template <bool kIsUnrolled, class Body>
  static void repeat(int first, int end, Body body) {
    if constexpr (kIsUnrolled) {
#pragma GCC unroll 4
      for (int i = first; i < end; ++i) body(i);
    } else {
      for (int i = first; i < end; ++i) body(i);
    }
  }

  static void butterfly(const Lanes (&x)[2], Lanes* out, int64_t span) {
    out[0] = x[0] + x[1];
    out[span] = x[0] - x[1];
  }

  static void butterfly(const Lanes (&x)[4], Lanes* out, int64_t span) {
    const Lanes even = x[0] + x[2], odd = x[1] + x[3], across = x[0] - x[2], turned = x[1] - x[3];
    out[0] = even + odd;
    out[span] = across.minus_turned(turned);
    out[2 * span] = even - odd;
    out[3 * span] = across.plus_turned(turned);
  }

  // Elements q and `radix - q` have conjugate roots, so their sum takes the cosine and their
  // difference the sine.
  template <bool kIsUnrolled>
  static void odd_butterfly(int radix, const One* roots, Lanes* x, Lanes* out, int64_t span) {
    const int end = radix / 2 + 1;
    Lanes total = x[0];
    repeat<kIsUnrolled>(1, end, [&](int q) {
      const Lanes sum = x[q] + x[radix - q];
      x[radix - q] = x[q] - x[radix - q];
      x[q] = sum;
      total = total + sum;
    });
    out[0] = total;
    repeat<kIsUnrolled>(1, end, [&](int k) {
      Lanes cosines = x[0] + x[1].scaled(roots[k].re), sines = x[radix - 1].scaled(roots[k].im);
      int root = k;
      repeat<kIsUnrolled>(2, end, [&](int q) {
        root += root + k < radix ? k : k - radix;
        cosines = cosines + x[q].scaled(roots[root].re);
        sines = sines + x[radix - q].scaled(roots[root].im);
      });
      out[k * span] = cosines.plus_turned(sines);
      out[(radix - k) * span] = cosines.minus_turned(sines);
    });
  }
};

}  // namespace sinter::interpreter::SINTER_LEVEL
