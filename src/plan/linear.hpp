#pragma once

#include <compare>
#include <cstdint>
#include <vector>

namespace sinter::plan {

/// A set of axes, one bit each.
using Axes = uint64_t;
inline constexpr int kMaxAxes = 64;

constexpr Axes axis_bit(int axis) { return Axes{1} << axis; }

/// An index: a constant plus multiples of variables. Those below kMaxAxes are the counters of
/// loops, and the others are values that the kernel computes (see Dataflow).
struct Linear {
  struct Part {
    int variable;
    int64_t factor;
    auto operator<=>(const Part&) const = default;
  };

  std::vector<Part> parts;  ///< by variable, without zero factors
  int64_t constant = 0;

  static Linear of(int variable, int64_t factor = 1) { return {{{variable, factor}}, 0}; }
  static Linear fixed(int64_t constant) { return {{}, constant}; }

  int64_t factor_of(int variable) const;
  /// Adds `factor` times `other`.
  Linear& add(const Linear& other, int64_t factor = 1);
  void replace(int variable, const Linear& value);

  auto operator<=>(const Linear&) const = default;
};

/// An index for each dimension of a tensor.
using Point = std::vector<Linear>;

}  // namespace sinter::plan
