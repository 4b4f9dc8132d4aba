// Axes, and indices that are linear in them.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>

#include "problem/shape.hpp"

namespace sinter::loops {

using problem::Shape;
using problem::Size;

/// Planning makes many short lists, which the thread's pool serves faster than malloc.
template <class T>
using List = runtime::PooledVector<T>;

/// A set of axes, one bit each.
using Axes = uint64_t;
inline constexpr int kMaxAxes = 64;

constexpr Axes axis_bit(int axis) { return Axes{1} << axis; }
constexpr bool has(Axes axes, int axis) { return (axes >> axis & 1) != 0; }
constexpr bool includes(Axes all, Axes some) { return (some & ~all) == 0; }

inline Axes axes_in(const List<int>& list) {
  Axes axes = 0;
  for (const int axis : list) axes |= axis_bit(axis);
  return axes;
}

template <class Visit>
void for_each_axis(Axes axes, Visit visit) {
  for (; axes; axes &= axes - 1) visit(std::countr_zero(axes));
}

/// An index: a constant plus multiples of variables. Those below kMaxAxes are the counters of
/// loops, and the others are values that the kernel computes (see Dataflow).
struct Linear {
  struct Part {
    int variable;
    Size factor;
    auto operator<=>(const Part&) const = default;
  };

  List<Part> parts;  ///< by variable, without zero factors
  Size constant = 0;

  static Linear of(int variable, Size factor = 1) { return {{{variable, factor}}, 0}; }
  static Linear fixed(Size constant) { return {{}, constant}; }

  Size factor_of(int variable) const;
  /// Adds `factor` times `other`.
  Linear& add(const Linear& other, Size factor = 1);
  void replace(int variable, const Linear& value);

  auto operator<=>(const Linear&) const = default;
};

/// An index for each dimension of a tensor.
using Point = List<Linear>;

}  // namespace sinter::loops
