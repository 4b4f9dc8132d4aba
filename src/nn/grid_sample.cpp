// Sampling at the points of a grid, whose taps are lazy functions of the points.
#include <algorithm>
#include <cmath>
#include <sinter/nn/resampling.hpp>
#include <sinter/sinter.hpp>

#include "nn/filters.hpp"
#include "tensor/reduction.hpp"

namespace sinter::nn {
namespace {

constexpr const char* kOp = "grid_sample";

// One spatial dimension of the input. A *place* counts its elements from the middle of the first.
class Sampler {
 public:
  Sampler(const Tensor& x, size_t dim, GridPadding padding, bool align_corners)
      : dim_(dim),
        last_(static_cast<double>(x.size(static_cast<int64_t>(dim)) - 1)),
        margin_(align_corners ? 0 : 0.5),
        padding_(padding),
        is_volume_(x.dim() == 5) {}

  /// `points` has the dimensions of Taps, with size 1 for the taps and for the channels.
  Taps taps(const Tensor& points, Interpolation mode) const {
    const Tensor place = fma(points + 1, last_ / 2 + margin_, -margin_);
    if (mode == Interpolation::Nearest) return taps_at(round(brought_inside(place)));
    return mode == Interpolation::Bicubic ? cubic(place) : linear(brought_inside(place));
  }

 private:
  // The numbers from `first` on, one for each of `count` taps.
  static Tensor steps(int64_t first, int64_t count, const Tensor& like) {
    IntList sizes = IntList::filled(like.dim(), 1);
    sizes[0] = count;
    return arange(first, first + count, like.dtype()).view(sizes);
  }

  Taps linear(const Tensor& place) const {
    const Tensor below = floor(place), step = steps(0, 2, place);
    Taps result = taps_at(below + step);
    result.weights = abs(1 - step - (place - below));
    // A point that is not finite gives NaN in an image, and 0 in a volume.
    if (is_volume_) result.weights = where(result.present, result.weights, 0);
    return result;
  }

  Taps cubic(const Tensor& place) const {
    const Tensor below = floor(place), step = steps(-1, 4, place);
    const Tensor distance = abs(step - (place - below));
    Taps result = taps_at(brought_inside(below + step));
    result.weights =
        where(distance <= 1, near_cubic(distance, kCubicSlope), far_cubic(distance, kCubicSlope));
    return result;
  }

  Taps taps_at(const Tensor& whole) const {
    const Tensor inside = clipped(whole);
    return {dim_, inside.to(last_ < INT32_MAX ? DType::Int32 : DType::Int64), {}, inside == whole};
  }

  // A NaN goes to the start of an image, and to the end of a volume.
  Tensor clipped(const Tensor& place) const {
    if (is_volume_) return fmax(fmin(place, highest(place.dtype())), 0);
    return fmin(fmax(place, 0), highest(place.dtype()));
  }

  // The last place, rounded down to `dtype`.
  double highest(DType dtype) const {
    const auto narrow = static_cast<float>(last_);
    if (dtype == DType::Float64) return last_;
    return narrow > last_ ? std::nextafter(narrow, 0.0F) : narrow;
  }

  Tensor reflected(const Tensor& place) const {
    const double period = 2 * (last_ + 2 * margin_);
    if (period == 0) return zeros_like(place);
    const Tensor distance = abs(place + margin_);
    const Tensor rest = distance - trunc(distance / period) * period;
    return minimum(rest, period - rest) - margin_;
  }

  Tensor brought_inside(const Tensor& place) const {
    if (padding_ == GridPadding::Zeros) return place;
    return clipped(padding_ == GridPadding::Reflection ? reflected(place) : place);
  }

  size_t dim_;
  double last_, margin_;
  GridPadding padding_;
  bool is_volume_;
};

void check_sizes(const IntList& input, const IntList& grid) {
  SINTER_CHECK(input.size() == 4 || input.size() == 5, ShapeError,
               "{}: the input has sizes {}; it needs a batch, channels and 2 or 3 more dimensions",
               kOp, input);
  const int64_t rank = std::ssize(input) - 2;
  SINTER_CHECK(grid.size() == input.size() && grid[0] == input[0] && grid.back() == rank,
               ShapeError,
               "{}: the input has sizes {} and the grid {}; the grid needs the same batch, then {} "
               "sizes of the result, and then {} coordinates",
               kOp, input, grid, rank, rank);
  SINTER_CHECK(std::find(input.begin() + 2, input.end(), 0) == input.end(), ShapeError,
               "{}: the input has sizes {}; only its batch and channels may be empty", kOp, input);
}

void check_dtypes(DType input, DType grid) {
  SINTER_CHECK(is_floating_point(input) && grid == input, TypeError,
               "{}: the input is {} and the grid {}; convert them to one floating dtype with to()",
               kOp, input, grid);
}

void check_mode(Interpolation mode, const IntList& input) {
  SINTER_CHECK(mode == Interpolation::Bilinear || mode == Interpolation::Nearest ||
                   (mode == Interpolation::Bicubic && input.size() == 4),
               ValueError, "{}: for an input of sizes {}, the mode must be {}", kOp, input,
               input.size() == 4 ? "Bilinear, Nearest or Bicubic" : "Bilinear or Nearest");
}

}  // namespace

Tensor grid_sample(TensorArg x, TensorArg grid, Interpolation mode, GridPadding padding_mode,
                   bool align_corners) {
  IntList sizes = graph::layout_of(kOp, *x).sizes;
  const DType dtype = x->dtype();
  check_sizes(sizes, graph::layout_of(kOp, *grid).sizes);
  check_dtypes(dtype, grid->dtype());
  check_mode(mode, sizes);
  const size_t rank = sizes.size();
  for (size_t dim = 2; dim < rank; ++dim) sizes[dim] = grid->sizes()[dim - 1];
  if (const LayoutRef layout = make_layout(kOp, sizes); layout->numel == 0)
    return graph::with_fault_of(graph::allocate(kOp, layout, dtype), {x, grid});
  return detail::compose([&] {
    const Tensor source(std::move(x));
    Tensor points = detail::widened(std::move(grid)).unsqueeze(1);
    std::vector<Taps> all(rank - 2);
    for (size_t dim = rank; dim-- > 2;) {
      points = points.unsqueeze(0);
      all[dim - 2] = Sampler(source, dim, padding_mode, align_corners)
                         .taps(points.select(-1, static_cast<int64_t>(rank - 1 - dim)), mode);
    }
    return detail::reshape_result(kOp, sum_of_taps(kOp, source, all, sizes), sizes, dtype);
  });
}

}  // namespace sinter::nn
