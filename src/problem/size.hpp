// Integers that remember how they follow from a problem's sizes, so that one plan serves many.
//
// The planner computes with a Size as with any integer. While a Tracer lives, each operation is
// also noted as a formula, and each comparison as a *guard*: the range in which a formula must stay
// for the comparison to come out the same. At other sizes that pass all guards, the planner would
// take the same path, so working the formulas out again gives its plan for those.
#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/allocator.hpp"

namespace sinter::problem {

enum class Operation : uint8_t { Constant, Input, Add, Subtract, Multiply, Divide, Min, Max };

/// For two operands. It wraps around, and divides towards zero.
constexpr int64_t compute(Operation operation, int64_t a, int64_t b) {
  const auto x = static_cast<uint64_t>(a), y = static_cast<uint64_t>(b);
  switch (operation) {
    case Operation::Add: return static_cast<int64_t>(x + y);
    case Operation::Subtract: return static_cast<int64_t>(x - y);
    case Operation::Multiply: return static_cast<int64_t>(x * y);
    case Operation::Divide: return a / b;
    case Operation::Min: return a < b ? a : b;
    default: return a < b ? b : a;
  }
}

class Size {
 public:
  constexpr Size() = default;
  constexpr Size(std::integral auto constant) : value_(static_cast<int64_t>(constant)) {}

  /// Its value at the sizes being planned. This leaves no guard, so it must decide nothing but
  /// speed.
  int64_t sample() const { return value_; }
  double roughly() const { return static_cast<double>(value_); }
  /// Its value, which the plan then serves alone.
  int64_t exactly() const {
    keep_between(value_, value_);
    return value_;
  }
  /// Leaves a guard, which its value passes.
  void keep_between(int64_t lowest, int64_t highest) const;
  /// Puts its value in `place`, now and whenever the formulas are worked out again.
  void put_in(int64_t& place) const;

  friend Size operator+(Size a, Size b) { return apply(Operation::Add, a, b); }
  friend Size operator-(Size a, Size b) { return apply(Operation::Subtract, a, b); }
  friend Size operator*(Size a, Size b) { return apply(Operation::Multiply, a, b); }
  friend Size operator/(Size a, Size b) { return apply(Operation::Divide, a, b); }
  friend Size operator%(Size a, Size b) { return a - a / b * b; }
  friend Size min(Size a, Size b) { return apply(Operation::Min, a, b); }
  friend Size max(Size a, Size b) { return apply(Operation::Max, a, b); }
  friend Size abs(Size a) { return a < 0 ? -a : a; }
  Size operator-() const { return 0 - *this; }
  Size& operator+=(Size other) { return *this = *this + other; }
  Size& operator-=(Size other) { return *this = *this - other; }
  Size& operator*=(Size other) { return *this = *this * other; }

  // As in support/integers.hpp, but a remainder leaves no guard.
  friend Size ceil_div(Size n, Size divisor) { return (n + divisor - 1) / divisor; }
  friend Size round_up(Size n, Size multiple) { return ceil_div(n, multiple) * multiple; }
  friend Size floor_div(Size n, Size divisor) {
    return n < 0 ? -ceil_div(-n, divisor) : n / divisor;
  }

  friend bool operator<(Size a, Size b) {
    if (a.formula_ != b.formula_) [[unlikely]]
      guard_less(a, b);
    return a.value_ < b.value_;
  }
  friend bool operator>(Size a, Size b) { return b < a; }
  friend bool operator<=(Size a, Size b) { return !(b < a); }
  friend bool operator>=(Size a, Size b) { return !(a < b); }
  friend bool operator==(Size a, Size b) { return !(a < b) && !(b < a); }
  friend std::strong_ordering operator<=>(Size a, Size b) {
    return a == b ? std::strong_ordering::equal : a.value_ <=> b.value_;
  }

  friend std::string to_text(Size size) { return std::to_string(size.value_); }

 private:
  friend class Tracer;

  static Size apply(Operation operation, Size a, Size b) {
    if (a.formula_ || b.formula_) [[unlikely]]
      return apply_traced(operation, a, b);
    return compute(operation, a.value_, b.value_);
  }
  static Size apply_traced(Operation operation, Size a, Size b);
  static void guard_less(Size a, Size b);

  int64_t value_ = 0;
  int32_t formula_ = 0;  // none for a constant
};

using Sizes = runtime::PooledVector<Size>;

/// What a Tracer has noted.
class Formulas {
 public:
  /// If `inputs` pass the guards, it puts the values that follow from them in their places.
  bool work_out(std::span<const int64_t> inputs);

 private:
  friend class Size;
  friend class Tracer;

  struct Formula {
    Operation operation;
    int32_t result, a, b;  // among the values; an Input's `a` is among the inputs
    int64_t lowest = INT64_MIN, highest = INT64_MAX;
  };
  struct Output {
    int64_t* place;
    int32_t value;
  };

  std::vector<Formula> formulas_;
  std::vector<int64_t> values_;
  std::vector<Output> outputs_;
};

/// A thread has one at a time, and the Sizes that follow from its inputs are of no use after it.
class Tracer {
 public:
  Tracer();
  ~Tracer();
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  /// The one that Formulas::work_out finds at `index`.
  Size input(size_t index, int64_t value);
  /// Leaves out what no guard and no place needs.
  Formulas finish() &&;

 private:
  friend class Size;
  using Formula = Formulas::Formula;

  Size add(Operation operation, int32_t a, int32_t b, int64_t value);
  int32_t formula_of(Size size);
  int32_t& slot_for(const Formula& formula, int64_t value);

  Formulas noted_;
  std::vector<int32_t> slots_;  // a hash table of formulas, in which 0 is free
};

/// While it lives, Sizes leave no formulas and no guards. So what is worked out meanwhile must
/// decide nothing but speed, and no Size of it may be kept.
class Untraced {
 public:
  Untraced();
  ~Untraced();
  Untraced(const Untraced&) = delete;
  Untraced& operator=(const Untraced&) = delete;

 private:
  Tracer* paused_;
};

}  // namespace sinter::problem
