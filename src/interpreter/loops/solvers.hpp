// Gaussian elimination and Cholesky's method, with a small matrix in each lane.
#pragma once

#include "interpreter/loops/lanes.hpp"

namespace sinter::interpreter::SINTER_LEVEL {

template <class T, bool kIsComplex>
class Solver {
 public:
  // Each lane has its own pivot, so each row below is offered for the exchange.
  static int eliminate(int n, bool is_signed, void* matrix, void* pivot_rows) {
    auto* const a = static_cast<Element*>(matrix);
    auto* const pivots = static_cast<Vector*>(pivot_rows);
    Mask failed{};
    for (int k = 0; k < n; ++k) {
      Element* const column = a + k * n;
      Vector largest = size_of(column[k]), row = splat(k);
      for (int i = k + 1; i < n; ++i) {
        const Vector size = size_of(column[i]);
        row = size > largest ? splat(i) : row;
        largest = size > largest ? size : largest;
      }
      pivots[k] = row;
      exchange_rows(n, k, row, n, a);
      failed |= largest == 0;
      const Element pivot = pick(largest == 0, from_real(splat(1)), column[k]);
      for (int i = k + 1; i < n; ++i) column[i] = quotient(column[i], pivot);
      for (int j = k + 1; j < n; ++j) subtract(column, a[k + j * n], k + 1, n, a + j * n);
      if (is_signed) column[k] = pick(row == splat(k), column[k], -column[k]);
    }
    return first_lane(failed);
  }

  static void substitute(int n, const void* matrix, const void* pivots, int columns, void* sides) {
    const auto* const a = static_cast<const Element*>(matrix);
    auto* const b = static_cast<Element*>(sides);
    for (int k = 0; k < n; ++k)
      exchange_rows(n, k, static_cast<const Vector*>(pivots)[k], columns, b);
    for (int k = 0; k < n; ++k)
      for (int j = 0; j < columns; ++j) subtract(a + k * n, b[k + j * n], k + 1, n, b + j * n);
    for (int k = n; k-- > 0;)
      for (int j = 0; j < columns; ++j)
        subtract(a + k * n, b[k + j * n] = quotient(b[k + j * n], a[k + k * n]), 0, k, b + j * n);
  }

  static int cholesky(int n, void* matrix) {
    auto* const a = static_cast<Element*>(matrix);
    Mask failed{};
    for (int k = 0; k < n; ++k) {
      Element* const column = a + k * n;
      Vector root = real_part(column[k]);
      failed |= ~(root > 0);
      for (int lane = 0; lane < kLanes; ++lane) root[lane] = square_root(root[lane]);
      for (int i = 0; i < k; ++i) column[i] = Element{};
      column[k] = from_real(root);
      for (int i = k + 1; i < n; ++i) column[i] = quotient(column[i], root);
      for (int j = k + 1; j < n; ++j) subtract(column, conjugate(column[j]), j, n, a + j * n);
    }
    return first_lane(failed);
  }

 private:
  using Vector = typename InLanes<T>::Vector;
  using Pair = Complex<Vector>;
  using Element = std::conditional_t<kIsComplex, Pair, Vector>;
  using Mask = decltype(Vector{} < Vector{});
  static constexpr int kLanes = InLanes<T>::kLanes;

  static Vector splat(int number) { return Vector{} + static_cast<T>(number); }
  static float square_root(float x) { return __builtin_sqrtf(x); }
  static double square_root(double x) { return __builtin_sqrt(x); }

  static Element from_real(Vector x) {
    if constexpr (kIsComplex)
      return {x, Vector{}};
    else
      return x;
  }
  static Vector real_part(Vector x) { return x; }
  static Vector real_part(const Pair& z) { return z.re; }
  static Vector conjugate(Vector x) { return x; }
  static Pair conjugate(const Pair& z) { return z.conj(); }
  static Vector size_of(Vector x) { return x < 0 ? -x : x; }
  static Vector size_of(const Pair& z) { return size_of(z.re) + size_of(z.im); }
  static Vector pick(Mask mask, Vector a, Vector b) { return mask ? a : b; }
  static Pair pick(Mask mask, const Pair& a, const Pair& b) {
    return {pick(mask, a.re, b.re), pick(mask, a.im, b.im)};
  }

  // A reciprocal would not cancel equal rows exactly.
  static Vector quotient(Vector x, Vector y) { return x / y; }
  static Pair quotient(const Pair& z, Vector y) { return {z.re / y, z.im / y}; }
  static Pair quotient(const Pair& z, const Pair& w) {
    const Pair direction = quotient(w, size_of(w)).conj();
    return quotient(z * direction, (w * direction).re);
  }

  // `to -= column * factor`, in the rows from `first` up to `end`.
  static void subtract(const Element* column, Element factor, int first, int end, Element* to) {
    for (int i = first; i < end; ++i) to[i] = to[i] - column[i] * factor;
  }

  static void exchange_rows(int n, int k, Vector other, int columns, Element* a) {
    for (int i = k + 1; i < n; ++i) {
      const Mask is_chosen = other == splat(i);
      for (Element* column = a; column != a + columns * n; column += n) {
        const Element upper = column[k], lower = column[i];
        column[k] = pick(is_chosen, lower, upper);
        column[i] = pick(is_chosen, upper, lower);
      }
    }
  }

  static int first_lane(Mask mask) {
    for (int lane = 0; lane < kLanes; ++lane)
      if (mask[lane]) return lane;
    return -1;
  }
};

}  // namespace sinter::interpreter::SINTER_LEVEL
