// The values of a signal, an image or a volume between its elements.
//
// An input has sizes {batch, channels, ...}, followed by the 1, 2 or 3 that are resampled. With
// `align_corners`, such a dimension reaches from the middle of its first element to that of its
// last, and otherwise from the outer edge of the one to that of the other.
#pragma once

#include <concepts>
#include <utility>
#include <vector>

#include "../tensor.hpp"

namespace sinter::nn {

enum class Interpolation {
  Nearest,       ///< the element under the start of a new one
  NearestExact,  ///< the element under its middle
  Linear,        ///< in one dimension
  Bilinear,      ///< in two
  Trilinear,     ///< in three
  Bicubic,       ///< in two, from 4 x 4 elements
  Area,          ///< adaptive average pooling
};

/// `x` at other `sizes`: one for each resampled dimension, or one for all. `antialias` widens the
/// filter of Bilinear and Bicubic as much as the image shrinks, so that every element counts.
SINTER_API Tensor interpolate(TensorArg x, const IntList& sizes,
                              Interpolation mode = Interpolation::Nearest,
                              bool align_corners = false, bool antialias = false);

/// How many times as long each resampled dimension becomes, or all of them.
struct ScaleFactor {
  template <detail::Number... T>
  explicit ScaleFactor(double first, T... rest) : factors{first, static_cast<double>(rest)...} {}
  explicit ScaleFactor(std::vector<double> given) : factors(std::move(given)) {}

  std::vector<double> factors;
};

}  // namespace sinter::nn

namespace sinter::detail {
// It is called through a template, or newer GCCs would find `interpolate(x, {h, w})` ambiguous.
SINTER_API Tensor interpolate_by(TensorArg x, const nn::ScaleFactor& scale, nn::Interpolation mode,
                                 bool align_corners, bool antialias);
}  // namespace sinter::detail

namespace sinter::nn {

/// The same for a `ScaleFactor`, with the sizes rounded down. Unless `align_corners`, the factors
/// themselves say where the new elements lie.
template <std::same_as<ScaleFactor> Scale>
Tensor interpolate(TensorArg x, const Scale& scale, Interpolation mode = Interpolation::Nearest,
                   bool align_corners = false, bool antialias = false) {
  return detail::interpolate_by(std::move(x), scale, mode, align_corners, antialias);
}

/// What lies outside an image: zeros, its nearest element, or its mirror image.
enum class GridPadding { Zeros, Border, Reflection };

/// Reads images {N, C, H, W} at the points of a grid {N, rows, columns, 2}, or volumes
/// {N, C, D, H, W} at those of one {N, planes, rows, columns, 3}. A point is (x, y) or (x, y, z),
/// each from -1 to 1 across W, H and D. `mode` is Bilinear, Nearest or, for images, Bicubic.
SINTER_API Tensor grid_sample(TensorArg x, TensorArg grid,
                              Interpolation mode = Interpolation::Bilinear,
                              GridPadding padding_mode = GridPadding::Zeros,
                              bool align_corners = false);

}  // namespace sinter::nn
