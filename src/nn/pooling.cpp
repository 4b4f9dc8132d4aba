// Pooling is pad, unfold and a reduction, as a user would write it.
#include <algorithm>
#include <limits>
#include <sinter/nn/pooling.hpp>
#include <sinter/sinter.hpp>

#include "nn/area.hpp"
#include "nn/filters.hpp"
#include "nn/images.hpp"
#include "support/integers.hpp"
#include "tensor/reduction.hpp"

namespace sinter::nn {
namespace {

using detail::widened;
using kernel::Combine;

template <class Divisor>
Tensor divided(const Tensor& sums, const Divisor& divisor) {
  if (is_floating_point(sums.dtype())) return sums / divisor;
  return div(sums, divisor, Rounding::Trunc);
}

// Where the windows of one call lie.
class Windows {
 public:
  Windows(const Images& images, const IntList& kernel, const IntList& stride,
          const IntList& padding = 0, const IntList& dilation = 1, bool ceil_mode = false)
      : images_(images),
        kernel_(images.for_each_dim("kernel", kernel, 1)),
        stride_(stride.empty() ? kernel_ : images.for_each_dim("stride", stride, 1)),
        padding_(images.for_each_dim("padding", padding, 0)),
        dilation_(images.for_each_dim("dilation", dilation, 1)) {
    for (size_t i = 0; i < images.rank(); ++i) counts_.push_back(count_along(i, ceil_mode));
  }

  const IntList& kernel() const { return kernel_; }
  /// How many there are along each spatial dimension.
  const IntList& counts() const { return counts_; }

  /// Those of the arranged `x`, around which lies `outside`, in further dimensions.
  Tensor of(const Tensor& x, Scalar outside) const {
    Tensor windows = padded(x, outside);
    for (size_t i = 0; i < images_.rank(); ++i)
      windows = windows.unfold(static_cast<int64_t>(images_.dim(i)), span(i), stride_[i])
                    .slice(-1, 0, span(i), dilation_[i]);
    return windows;
  }

  /// Combines each of such windows, and keeps their dimensions.
  Tensor within(const Tensor& windows, Combine how) const {
    const uint64_t last = (uint64_t{1} << images_.rank()) - 1;
    return graph::reduce(windows, how, last << (windows.dim() - images_.rank()));
  }
  Tensor arranged(const Tensor& combined) const {
    return combined.view(images_.arranged_sizes(counts_));
  }

  Tensor combine(const Tensor& x, Combine how, Scalar outside) const {
    return arranged(within(of(x, outside), how));
  }

  /// Divides each sum by the elements in its window. Those beyond the padding never count.
  Tensor mean_of(const Tensor& sums, bool counts_padding) const {
    Tensor ragged;
    int64_t even = 1;
    for (size_t i = 0; i < images_.rank(); ++i) {
      const int64_t margin = counts_padding ? padding_[i] : 0;
      if (padding_[i] == margin && overhang(i) <= margin)
        even *= kernel_[i];
      else
        ragged = ragged.defined() ? ragged * covered(i, margin) : covered(i, margin);
    }
    return ragged.defined() ? divided(sums, Tensor(ragged * even).to(sums.dtype()))
                            : divided(sums, even);
  }

 private:
  int64_t span(size_t i) const { return (kernel_[i] - 1) * dilation_[i] + 1; }

  // How far the last window reaches over the end.
  int64_t overhang(size_t i) const {
    return (counts_[i] - 1) * stride_[i] + span(i) - padding_[i] - images_.lengths()[i];
  }

  int64_t count_along(size_t i, bool ceil_mode) const {
    SINTER_CHECK(padding_[i] <= kernel_[i] / 2, ValueError,
                 "{}: padding {} is too wide for kernel {}; the most is half of that", images_.op(),
                 padding_, kernel_);
    const int64_t length = images_.lengths()[i], room = length + 2 * padding_[i] - span(i);
    int64_t count = floor_div(ceil_mode ? room + stride_[i] - 1 : room, stride_[i]) + 1;
    if (ceil_mode && (count - 1) * stride_[i] >= length + padding_[i]) --count;
    SINTER_CHECK(count > 0, ShapeError,
                 "{}: a window that spans {} does not fit sizes {} with padding {}; use a smaller "
                 "kernel or more padding",
                 images_.op(), span(i), images_.lengths(), padding_);
    return count;
  }

  Tensor padded(const Tensor& x, Scalar outside) const {
    IntList pads = IntList::filled(2 * x.dim(), 0);
    for (size_t i = 0; i < images_.rank(); ++i) {
      const size_t pair = 2 * (x.dim() - 1 - images_.dim(i));
      pads[pair] = padding_[i];
      pads[pair + 1] = std::max<int64_t>(overhang(i), 0);
    }
    return std::ranges::max(pads) > 0 ? pad(x, pads, outside) : x;
  }

  // The elements of each window along dimension `i` that are at most `margin` outside.
  Tensor covered(size_t i, int64_t margin) const {
    const Tensor start = arange(counts_[i]) * stride_[i] - padding_[i];
    return images_.along(i, clamp_max(start + kernel_[i], images_.lengths()[i] + margin) -
                                clamp_min(start, -margin));
  }

  const Images& images_;
  IntList kernel_, stride_, padding_, dilation_, counts_;
};

Scalar lowest_of(DType dtype) {
  if (is_floating_point(dtype)) return -std::numeric_limits<double>::infinity();
  return dtype == DType::UInt8 ? 0 : INT64_MIN >> (64 - 8 * element_size(dtype));
}

bool has_batch(const char* op, const TensorLike& x, size_t rank) {
  return graph::layout_of(op, x).rank() == rank + 2;
}

// As in PyTorch, the first of equal elements counts, but the last NaN. So a largest element offers
// its place negated, and a NaN as it is.
Tensor places_of_largest(const Images& images, const Windows& windows, const Tensor& x) {
  IntList sizes = IntList::filled(x.dim(), 1);
  for (size_t i = 0; i < images.rank(); ++i) sizes[images.dim(i)] = images.lengths()[i];
  const Tensor places = windows.of(graph::positions(make_layout(images.op(), sizes)), -1);
  const Tensor values = windows.of(widened(x), lowest_of(x.dtype()));
  const Tensor is_largest = (values == windows.within(values, Combine::Max)) & (places >= 0);
  const Tensor offers = where(isnan(values), places, where(is_largest, -places, -INT64_MAX));
  return abs(windows.arranged(windows.within(offers, Combine::Max)));
}

// `indices` gets the places, unless it is null.
Tensor max_pool(const char* op, size_t rank, TensorArg x, const IntList& kernel,
                const IntList& stride, const IntList& padding, const IntList& dilation,
                bool ceil_mode, Tensor* indices = nullptr) {
  const Images images(op, *x, rank, rank == 3 || (rank == 2 && has_batch(op, *x, rank)));
  const DType dtype = images.dtype();
  images.need_dtype(dtype != DType::Bool && !is_complex(dtype), "an integer or floating dtype");
  images.need_elements();
  const Windows windows(images, kernel, stride, padding, dilation, ceil_mode);
  if (indices)
    *indices = images.giving(DType::Int64).result(x, windows.counts(), [&](const Tensor& arranged) {
      return places_of_largest(images, windows, arranged);
    });
  return images.result(std::move(x), windows.counts(), [&](const Tensor& arranged) {
    return windows.combine(widened(arranged), Combine::Max, lowest_of(dtype));
  });
}

Tensor avg_pool(const char* op, size_t rank, TensorArg x, const IntList& kernel,
                const IntList& stride, const IntList& padding, bool ceil_mode,
                bool count_include_pad, std::optional<int64_t> divisor) {
  const Images images(op, *x, rank, rank < 3 && has_batch(op, *x, rank));
  images.need_dtype(is_floating_point(images.dtype()) || images.dtype() == DType::Int64,
                    "a floating dtype or Int64");
  images.need_elements();
  SINTER_CHECK(divisor != 0, ValueError,
               "{}: divisor_override is 0; leave it out to divide by the size of a window", op);
  const Windows windows(images, kernel, stride, padding, 1, ceil_mode);
  SINTER_CHECK(
      rank < 3 || std::ranges::equal(windows.kernel(), images.lengths(), std::less_equal()),
      ShapeError, "{}: kernel {} is larger than sizes {}; use pad() first", op, windows.kernel(),
      images.lengths());
  return images.result(std::move(x), windows.counts(), [&](const Tensor& arranged) {
    const Tensor sums = windows.combine(widened(arranged), Combine::Sum, 0);
    return divisor ? divided(sums, *divisor) : windows.mean_of(sums, count_include_pad);
  });
}

Tensor mean_of_equal_areas(const Images& images, const Tensor& x, const IntList& lengths) {
  IntList kernel = images.lengths();
  for (size_t i = 0; i < images.rank(); ++i) kernel[i] /= lengths[i];
  const Windows windows(images, kernel, kernel);
  return windows.mean_of(windows.combine(x, Combine::Sum, 0), true);
}

Tensor mean_of_unequal_areas(const Images& images, Tensor x, const IntList& lengths) {
  IntList sizes = x.sizes();
  for (size_t i = 0; i < images.rank(); ++i) {
    const Taps taps =
        Filter::area({images.lengths()[i], lengths[i]}).taps(images.dim(i), x.dim(), x.dtype());
    sizes[taps.dim] = lengths[i];
    x = sum_of_taps(images.op(), x, {&taps, 1}, sizes) / sum(taps.weights, 0);
  }
  return x;
}

template <class... Arguments>
ValuesAndIndices with_indices(Arguments&&... arguments) {
  ValuesAndIndices both;
  both.values = max_pool(std::forward<Arguments>(arguments)..., &both.indices);
  return both;
}

}  // namespace

Tensor mean_of_areas(const char* op, TensorArg x, size_t rank, const IntList& sizes) {
  const bool is_global = std::ranges::count(sizes, 1) == std::ssize(sizes);
  const Images images(op, *x, rank, (rank < 3 || is_global) && has_batch(op, *x, rank));
  const IntList lengths = images.for_each_dim("sizes", sizes, 0);
  images.need_dtype(is_floating_point(images.dtype()) || (is_global && is_complex(images.dtype())),
                    "a floating dtype");
  if (!is_global) images.need_elements(true);
  return images.result(std::move(x), lengths, [&](const Tensor& arranged) {
    IntList dims;
    for (size_t i = 0; i < rank; ++i) dims.push_back(static_cast<int64_t>(images.dim(i)));
    if (is_global) return mean(arranged, dims, true);
    const auto is_multiple = [](int64_t from, int64_t to) { return from % to == 0; };
    if (std::ranges::equal(images.lengths(), lengths, is_multiple))
      return mean_of_equal_areas(images, widened(arranged), lengths);
    return allocating(op,
                      [&] { return mean_of_unequal_areas(images, widened(arranged), lengths); });
  });
}

Tensor max_pool1d(TensorArg x, const IntList& kernel, const IntList& stride, const IntList& padding,
                  const IntList& dilation, bool ceil_mode) {
  return max_pool("max_pool1d", 1, std::move(x), kernel, stride, padding, dilation, ceil_mode);
}

Tensor max_pool2d(TensorArg x, const IntList& kernel, const IntList& stride, const IntList& padding,
                  const IntList& dilation, bool ceil_mode) {
  return max_pool("max_pool2d", 2, std::move(x), kernel, stride, padding, dilation, ceil_mode);
}

Tensor max_pool3d(TensorArg x, const IntList& kernel, const IntList& stride, const IntList& padding,
                  const IntList& dilation, bool ceil_mode) {
  return max_pool("max_pool3d", 3, std::move(x), kernel, stride, padding, dilation, ceil_mode);
}

ValuesAndIndices max_pool1d_with_indices(TensorArg x, const IntList& kernel, const IntList& stride,
                                         const IntList& padding, const IntList& dilation,
                                         bool ceil_mode) {
  return with_indices("max_pool1d", 1, std::move(x), kernel, stride, padding, dilation, ceil_mode);
}

ValuesAndIndices max_pool2d_with_indices(TensorArg x, const IntList& kernel, const IntList& stride,
                                         const IntList& padding, const IntList& dilation,
                                         bool ceil_mode) {
  return with_indices("max_pool2d", 2, std::move(x), kernel, stride, padding, dilation, ceil_mode);
}

ValuesAndIndices max_pool3d_with_indices(TensorArg x, const IntList& kernel, const IntList& stride,
                                         const IntList& padding, const IntList& dilation,
                                         bool ceil_mode) {
  return with_indices("max_pool3d", 3, std::move(x), kernel, stride, padding, dilation, ceil_mode);
}

Tensor avg_pool1d(TensorArg x, const IntList& kernel, const IntList& stride, const IntList& padding,
                  bool ceil_mode, bool count_include_pad) {
  return avg_pool("avg_pool1d", 1, std::move(x), kernel, stride, padding, ceil_mode,
                  count_include_pad, {});
}

Tensor avg_pool2d(TensorArg x, const IntList& kernel, const IntList& stride, const IntList& padding,
                  bool ceil_mode, bool count_include_pad, std::optional<int64_t> divisor_override) {
  return avg_pool("avg_pool2d", 2, std::move(x), kernel, stride, padding, ceil_mode,
                  count_include_pad, divisor_override);
}

Tensor avg_pool3d(TensorArg x, const IntList& kernel, const IntList& stride, const IntList& padding,
                  bool ceil_mode, bool count_include_pad, std::optional<int64_t> divisor_override) {
  return avg_pool("avg_pool3d", 3, std::move(x), kernel, stride, padding, ceil_mode,
                  count_include_pad, divisor_override);
}

Tensor adaptive_avg_pool1d(TensorArg x, const IntList& sizes) {
  return mean_of_areas("adaptive_avg_pool1d", std::move(x), 1, sizes);
}

Tensor adaptive_avg_pool2d(TensorArg x, const IntList& sizes) {
  return mean_of_areas("adaptive_avg_pool2d", std::move(x), 2, sizes);
}

Tensor adaptive_avg_pool3d(TensorArg x, const IntList& sizes) {
  return mean_of_areas("adaptive_avg_pool3d", std::move(x), 3, sizes);
}

}  // namespace sinter::nn
