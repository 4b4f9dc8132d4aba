// The small argument types of factories, views and ops.
#pragma once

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

/// The argument of `make_view`. An empty field is "not given".
struct ViewSpec {
  std::vector<int64_t> sizes{}, dim_order{}, strides{};
};

enum class Rounding { Trunc, Floor };
enum class PadMode { Constant, Reflect, Replicate, Circular };
/// What a quantile is if it falls between two elements.
enum class QuantileInterpolation { Linear, Lower, Higher, Nearest, Midpoint };

}  // namespace sinter
