// Resizing: a filter for each spatial dimension, applied together or one after another.
#include <cmath>
#include <sinter/nn/resampling.hpp>
#include <sinter/sinter.hpp>

#include "nn/area.hpp"
#include "nn/filters.hpp"
#include "nn/images.hpp"
#include "rules/promotion.hpp"
#include "support/check.hpp"

namespace sinter::nn {
namespace {

constexpr const char* kOp = "interpolate";

// The spatial dimensions that a mode is made for, or 0 if any number will do.
size_t rank_of(Interpolation mode) {
  switch (mode) {
    case Interpolation::Linear: return 1;
    case Interpolation::Bilinear:
    case Interpolation::Bicubic: return 2;
    case Interpolation::Trilinear: return 3;
    default: return 0;
  }
}

struct Method {
  Interpolation mode;
  bool align_corners, antialias;
  std::span<const double> factors{};  // none, or one for each dimension

  bool copies() const { return rank_of(mode) == 0; }

  void check(const IntList& sizes) const {
    SINTER_CHECK(sizes.size() >= 3 && sizes.size() <= 5, ShapeError,
                 "{}: the input has sizes {}; it needs a batch, channels and 1 to 3 more "
                 "dimensions, so add what it lacks with unsqueeze()",
                 kOp, sizes);
    SINTER_CHECK(copies() || rank_of(mode) + 2 == sizes.size(), ShapeError,
                 "{}: the mode is for {} dimensions, but the input has sizes {}; use Linear for 3, "
                 "Bilinear or Bicubic for 4, and Trilinear for 5",
                 kOp, rank_of(mode) + 2, sizes);
    SINTER_CHECK(!align_corners || !copies(), ValueError,
                 "{}: align_corners needs Linear, Bilinear, Trilinear or Bicubic", kOp);
    SINTER_CHECK(!antialias || rank_of(mode) == 2, ValueError,
                 "{}: antialias needs Bilinear or Bicubic", kOp);
  }
};

class Resizer {
 public:
  Resizer(const Images& images, const Method& method, const IntList& lengths)
      : images_(images), method_(method), lengths_(lengths) {}

  /// From the arranged input to the arranged result.
  Tensor run(const Tensor& x) const {
    if (images_.dtype() == DType::UInt8 && !method_.copies()) return in_fixed_point(x);
    return method_.antialias || method_.mode == Interpolation::Bicubic ? in_turn(x) : at_once(x);
  }

 private:
  Filter filter(size_t i) const {
    const bool is_precise =
        images_.dtype() == DType::Float64 || (images_.dtype() == DType::UInt8 && !method_.copies());
    const Resizing resizing{images_.lengths()[i], lengths_[i], method_.align_corners, is_precise,
                            method_.factors.empty() || !changes(i) ? 0 : method_.factors[i]};
    const bool is_cubic = method_.mode == Interpolation::Bicubic;
    if (method_.copies()) return Filter::nearest(resizing, method_.mode != Interpolation::Nearest);
    if (method_.antialias) return Filter::antialiased(resizing, is_cubic);
    return is_cubic ? Filter::cubic(resizing) : Filter::linear(resizing);
  }

  bool changes(size_t i) const { return images_.lengths()[i] != lengths_[i]; }
  DType wide_dtype() const { return rules::widened_dtype(images_.dtype()); }

  Tensor filtered(const Tensor& x, size_t i, const Filter& own, DType dtype) const {
    const Taps taps = own.taps(images_.dim(i), x.dim(), dtype);
    IntList sizes = x.sizes();
    sizes[taps.dim] = lengths_[i];
    return sum_of_taps(kOp, x, {&taps, 1}, sizes);
  }

  Tensor at_once(const Tensor& x) const {
    std::vector<Taps> all;
    for (size_t i = 0; i < images_.rank(); ++i)
      all.push_back(filter(i).taps(images_.dim(i), x.dim(), wide_dtype(), images_.rank() - 1 - i));
    return sum_of_taps(kOp, x, all, images_.arranged_sizes(lengths_));
  }

  // Wide filters have too many combinations of taps.
  Tensor in_turn(Tensor x) const {
    if (method_.antialias && !changes(0) && !changes(1)) return x.clone();
    for (size_t i = 0; i < images_.rank(); ++i)
      if (changes(i) || !method_.antialias) x = filtered(x, i, filter(i), wide_dtype());
    return x;
  }

  // As image libraries do it: along the rows first, and back to bytes after each dimension.
  Tensor in_fixed_point(Tensor x) const {
    if (!changes(0) && !changes(1)) return x.clone();
    for (size_t i = images_.rank(); i-- > 0;) {
      if (!changes(i)) continue;
      Filter own = filter(i);
      const int bits = own.to_fixed_point();
      const Tensor sums = filtered(x, i, own, DType::Int32);
      x = clamp((sums + (1 << bits) / 2) >> bits, 0, 255).to(DType::UInt8);
    }
    return x;
  }

  const Images& images_;
  const Method& method_;
  const IntList& lengths_;
};

Tensor resized(TensorArg x, const IntList& sizes, const Method& method) {
  method.check(graph::layout_of(kOp, *x).sizes);
  const size_t rank = x->dim() - 2;
  if (method.mode == Interpolation::Area) return mean_of_areas(kOp, std::move(x), rank, sizes);

  const Images images(kOp, *x, rank, rank > 1);
  const bool takes_bytes = method.copies() || rank == 2;
  images.need_dtype(
      is_floating_point(images.dtype()) || (takes_bytes && images.dtype() == DType::UInt8),
      takes_bytes ? "a floating dtype or UInt8" : "a floating dtype");
  images.need_elements();
  const IntList lengths = images.for_each_dim("sizes", sizes, 1);
  return images.result(std::move(x), lengths, [&](const Tensor& arranged) {
    return allocating(kOp, [&] { return Resizer(images, method, lengths).run(arranged); });
  });
}

}  // namespace

Tensor interpolate(TensorArg x, const IntList& sizes, Interpolation mode, bool align_corners,
                   bool antialias) {
  return resized(std::move(x), sizes, {mode, align_corners, antialias});
}

}  // namespace sinter::nn

sinter::Tensor sinter::detail::interpolate_by(TensorArg x, const nn::ScaleFactor& scale,
                                              nn::Interpolation mode, bool align_corners,
                                              bool antialias) {
  using nn::kOp, nn::Method, nn::resized;
  const IntList& given = graph::layout_of(kOp, *x).sizes;
  Method{mode, align_corners, antialias}.check(given);
  std::vector<double> factors = scale.factors;
  if (factors.size() == 1) factors.resize(given.size() - 2, scale.factors[0]);
  SINTER_CHECK(factors.size() + 2 == given.size(), ValueError,
               "{}: there are {} factors for sizes {}; give one, or one for each dimension after "
               "the channels",
               kOp, factors.size(), given);
  IntList sizes;
  for (const double factor : factors) {
    const double length = std::floor(static_cast<double>(given[sizes.size() + 2]) * factor);
    SINTER_CHECK(length >= 1 && length <= INT32_MAX, ValueError,
                 "{}: a factor of {} gives a size of {}; it must be from 1 to {}", kOp, factor,
                 length, INT32_MAX);
    sizes.push_back(static_cast<int64_t>(length));
  }
  return resized(std::move(x), sizes, {mode, align_corners, antialias, factors});
}
