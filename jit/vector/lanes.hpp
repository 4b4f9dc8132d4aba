// The contract of math/lanes.hpp, kept with IR values.
#pragma once

#include <bit>
#include <concepts>
#include <utility>

#include "jit/llvm/control.hpp"
#include "jit/llvm/operators.hpp"
#include "jit/vector/primitives.hpp"
#include "math/helpers.hpp"

namespace sinter::jit {

/// Names the Emitter that this thread's Lanes make their constants with.
class LanesScope {
 public:
  explicit LanesScope(Emitter& emitter) : outer_(std::exchange(current_, &emitter)) {}
  LanesScope(const LanesScope&) = delete;
  ~LanesScope() { current_ = outer_; }

  static Emitter& emitter() { return *current_; }

 private:
  static inline thread_local Emitter* current_ = nullptr;
  Emitter* outer_;
};

/// The entries `index` of a table of at most 16.
Value look_up(Type type, std::span<const std::byte> table, const Value& index);
Value call_helper(math::Helper helper, const Value& a, const Value& b, const Value& c);

template <class T>
constexpr Type type_of() {
  if (std::same_as<T, bool>) return Type::Bool;
  if (std::floating_point<T>) return sizeof(T) == 4 ? Type::F32 : Type::F64;
  return integer_type(sizeof(T), std::is_signed_v<T>);
}

template <class T>
struct Lanes {
  using Element = T;
  template <class U>
  using As = Lanes<U>;
  using Mask = Lanes<bool>;
  static constexpr Type kType = type_of<T>();

  Lanes() = default;
  Lanes(T number) {
    uint64_t bits = 0;
    if constexpr (std::floating_point<T>)
      bits = std::bit_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(number);
    else
      bits = static_cast<uint64_t>(number);
    value = LanesScope::emitter().constant(kType, bits);
  }
  explicit Lanes(const Value& value) : value(value) {}

#define SINTER_BINARY(Result, name) \
  friend Result name(const Lanes& a, const Lanes& b) { return Result(name(a.value, b.value)); }
  SINTER_BINARY(Lanes, operator+)
  SINTER_BINARY(Lanes, operator-)
  SINTER_BINARY(Lanes, operator*)
  SINTER_BINARY(Lanes, operator/)
  SINTER_BINARY(Lanes, operator&)
  SINTER_BINARY(Lanes, operator|)
  SINTER_BINARY(Lanes, operator^)
  SINTER_BINARY(Lanes, min)
  SINTER_BINARY(Lanes, max)
  SINTER_BINARY(Mask, operator==)
  SINTER_BINARY(Mask, operator!=)
  SINTER_BINARY(Mask, operator<)
  SINTER_BINARY(Mask, operator<=)
  SINTER_BINARY(Mask, operator>)
  SINTER_BINARY(Mask, operator>=)
#undef SINTER_BINARY

#define SINTER_UNARY(name, prim) \
  friend Lanes name(const Lanes& a) { return Lanes(compute(Prim::prim, kType, a.value)); }
  SINTER_UNARY(operator-, Neg)
  SINTER_UNARY(abs, Abs)
  SINTER_UNARY(sqrt, Sqrt)
  SINTER_UNARY(floor, Floor)
  SINTER_UNARY(trunc, Trunc)
  SINTER_UNARY(round, Round)
#undef SINTER_UNARY

  friend Lanes operator~(const Lanes& a) { return Lanes(~a.value); }
  friend Lanes operator<<(const Lanes& a, int count) { return Lanes(a.value << count); }
  friend Lanes operator>>(const Lanes& a, int count) { return Lanes(a.value >> count); }
  friend Lanes fma(const Lanes& a, const Lanes& b, const Lanes& c) {
    return Lanes(compute(Prim::Fma, kType, a.value, b.value, c.value));
  }
  friend Lanes select(const Mask& mask, const Lanes& a, const Lanes& b) {
    return Lanes(select(mask.value, a.value, b.value));
  }
  friend Lanes call_helper(math::Helper helper, const Lanes& a, const Lanes& b,
                           const Lanes& c = {}) {
    return Lanes(call_helper(helper, a.value, b.value, c.value));
  }

  Value value;
};

template <class U, class T>
Lanes<U> bitcast(const Lanes<T>& x) {
  return Lanes<U>(bitcast(x.value, type_of<U>()));
}

template <class U, class T>
Lanes<U> convert(const Lanes<T>& x) {
  if constexpr (std::floating_point<T> && std::integral<U>)
    return Lanes<U>(cast(x.value, type_of<U>()));
  else
    return Lanes<U>(compute(Prim::Convert, type_of<U>(), x.value));
}

template <class T, size_t N, class Index>
Lanes<T> lookup(const T (&table)[N], const Lanes<Index>& index) {
  return Lanes<T>(look_up(type_of<T>(), std::as_bytes(std::span(table)), index.value));
}

template <class Usual, class Careful>
auto rarely(const Lanes<bool>& mask, Usual usual, Careful careful) {
  return decltype(usual())(
      rarely(mask.value, [&] { return usual().value; }, [&] { return careful().value; }));
}

}  // namespace sinter::jit
