// The small argument types of factories, views and ops.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <vector>

#include "dtype.hpp"

namespace sinter {

enum class MemoryFormat { Preserve, Contiguous, ChannelsLast, ChannelsLast3d };

struct Options {
  std::optional<DType> dtype{};
  std::optional<MemoryFormat> memory_format{};
};

/// A dtype as an argument. Unlike a DType it cannot be written `{}`, which so keeps its meaning in
/// the overloads beside it.
struct DTypeArg {
  template <std::same_as<DType> D>
  constexpr DTypeArg(D given) : dtype(given) {}

  DType dtype;
};

/// The argument of `make_view`. An empty field is "not given".
struct ViewSpec {
  std::vector<int64_t> sizes{}, dim_order{}, strides{};
};

enum class Rounding { Trunc, Floor };
enum class PadMode { Constant, Reflect, Replicate, Circular };
/// Whether the first vector of `meshgrid` varies down the rows or along them.
enum class Indexing { IJ, XY };
/// What a quantile is if it falls between two elements.
enum class QuantileInterpolation { Linear, Lower, Higher, Nearest, Midpoint };

}  // namespace sinter
