// The contract of math/lanes.hpp on a single number, in plain C++.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "math/helpers.hpp"

namespace sinter::test {

struct OneMask {
  bool set;

  friend OneMask operator&(OneMask a, OneMask b) { return {a.set && b.set}; }
  friend OneMask operator|(OneMask a, OneMask b) { return {a.set || b.set}; }
  friend OneMask operator^(OneMask a, OneMask b) { return {a.set != b.set}; }
  friend OneMask operator~(OneMask a) { return {!a.set}; }
};

template <class T>
struct OneLane {
  using Element = T;
  template <class U>
  using As = OneLane<U>;

  T value;

  OneLane() = default;
  OneLane(T number) : value(number) {}

  /// In a type whose overflow wraps.
  auto wide() const {
    return static_cast<std::conditional_t<std::is_integral_v<T>, uint64_t, T>>(value);
  }

#define SINTER_OPERATOR(op) \
  friend OneLane operator op(OneLane a, OneLane b) { return static_cast<T>(a.wide() op b.wide()); }
  SINTER_OPERATOR(+)
  SINTER_OPERATOR(-)
  SINTER_OPERATOR(*)
  SINTER_OPERATOR(&)
  SINTER_OPERATOR(|)
  SINTER_OPERATOR(^)
#undef SINTER_OPERATOR
#define SINTER_COMPARISON(op) \
  friend OneMask operator op(OneLane a, OneLane b) { return {a.value op b.value}; }
  SINTER_COMPARISON(==)
  SINTER_COMPARISON(!=)
  SINTER_COMPARISON(<)
  SINTER_COMPARISON(<=)
  SINTER_COMPARISON(>)
  SINTER_COMPARISON(>=)
#undef SINTER_COMPARISON

  friend OneLane operator/(OneLane a, OneLane b) { return a.value / b.value; }
  friend OneLane operator-(OneLane a) { return static_cast<T>(-a.wide()); }
  friend OneLane operator~(OneLane a) { return static_cast<T>(~a.value); }
  friend OneLane operator<<(OneLane a, int count) { return static_cast<T>(a.wide() << count); }
  friend OneLane operator>>(OneLane a, int count) { return static_cast<T>(a.value >> count); }

  friend OneLane select(OneMask mask, OneLane a, OneLane b) { return mask.set ? a : b; }
  friend OneLane min(OneLane a, OneLane b) { return a.value < b.value ? a : b; }
  friend OneLane max(OneLane a, OneLane b) { return a.value > b.value ? a : b; }
  friend OneLane abs(OneLane a) {
    if constexpr (std::is_floating_point_v<T>)
      return std::fabs(a.value);
    else
      return a.value > 0 ? a : -a;
  }
  friend OneLane sqrt(OneLane a) { return std::sqrt(a.value); }
  friend OneLane floor(OneLane a) { return std::floor(a.value); }
  friend OneLane ceil(OneLane a) { return std::ceil(a.value); }
  friend OneLane trunc(OneLane a) { return std::trunc(a.value); }
  friend OneLane round(OneLane a) { return std::nearbyint(a.value); }
  friend OneLane fma(OneLane a, OneLane b, OneLane c) {
    return std::fma(a.value, b.value, c.value);
  }
};

template <class U, class T>
OneLane<U> bitcast(OneLane<T> a) {
  return std::bit_cast<U>(a.value);
}

template <class U, class T>
OneLane<U> convert(OneLane<T> a) {
  return static_cast<U>(a.value);
}

template <class T, int kSize, class I>
OneLane<T> lookup(const T (&table)[kSize], OneLane<I> index) {
  return table[index.value];
}

template <class Usual, class Careful>
auto rarely(OneMask mask, Usual usual, Careful careful) {
  return mask.set ? careful() : usual();
}

template <class T>
OneLane<T> call_helper(math::Helper helper, OneLane<T> a, OneLane<T> b, OneLane<T> c = T{}) {
  const void* entry = math::helper_table()[static_cast<int>(helper)];
  reinterpret_cast<math::HelperFunction>(const_cast<void*>(entry))(&c.value, &a.value, &b.value, 1);
  return c;
}

}  // namespace sinter::test
