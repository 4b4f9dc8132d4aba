// The windows of images as the columns of a matrix, and back.
#include <sinter/nn/convolution.hpp>
#include <sinter/sinter.hpp>

#include "nn/images.hpp"
#include "support/check.hpp"

namespace sinter::nn {
namespace {

// Where the windows of one call lie.
class Columns {
 public:
  Columns(const Images& images, const IntList& kernel, const IntList& dilation,
          const IntList& padding, const IntList& stride)
      : images_(images),
        kernel_(images.for_each_dim("kernel", kernel, 1)),
        dilation_(images.for_each_dim("dilation", dilation, 1)),
        padding_(images.for_each_dim("padding", padding, 0)),
        stride_(images.for_each_dim("stride", stride, 1)) {}

  int64_t elements() const { return kernel_[0] * kernel_[1]; }
  int64_t margin(size_t i) const { return padding_[i]; }
  IntList pads() const { return {padding_[1], padding_[1], padding_[0], padding_[0]}; }

  // From [..., rows, columns], which has been padded, to [..., kernel elements, windows].
  Tensor of(Tensor padded) const {
    const int64_t first = padded.dim() - 2;
    for (int64_t i = 0; i < 2; ++i) {
      const int64_t span = (kernel_[i] - 1) * dilation_[i] + 1;
      SINTER_CHECK(
          span <= padded.size(first + i), ShapeError,
          "{}: a window that spans {} does not fit sizes {} with padding {}; use a smaller "
          "kernel or more padding",
          images_.op(), span, images_.lengths(), padding_);
      padded = padded.unfold(first + i, span, stride_[i]).slice(-1, 0, span, dilation_[i]);
    }
    return padded.movedim({-2, -1}, {-4, -3})
        .clone(MemoryFormat::Contiguous)
        .flatten(-2)
        .flatten(-3, -2);
  }

 private:
  const Images& images_;
  const IntList kernel_, dilation_, padding_, stride_;
};

}  // namespace

Tensor unfold(TensorArg x, const IntList& kernel, const IntList& dilation, const IntList& padding,
              const IntList& stride) {
  const Images images("unfold", *x, 2, false);
  images.need_elements();
  const Columns columns(images, kernel, dilation, padding, stride);
  return detail::compose(
      [&]() -> Tensor { return columns.of(pad(std::move(x), columns.pads())).flatten(-3, -2); });
}

// Each element is added to the place that `unfold` would have taken it from.
Tensor fold(TensorArg x, const IntList& sizes, const IntList& kernel, const IntList& dilation,
            const IntList& padding, const IntList& stride) {
  const char* op = "fold";
  IntList result = graph::layout_of(op, *x).sizes;
  SINTER_CHECK(
      (result.size() == 2 || result.size() == 3) && (sizes.size() == 1 || sizes.size() == 2),
      ShapeError,
      "{}: the input has sizes {} and the images {}; they must be [batch, channels * kernel "
      "elements, windows] and [rows, columns]",
      op, result, sizes);
  const int64_t rows = sizes[0], length = sizes.back();
  const Images images(op, zeros({1, rows, length}), 2, false);
  const Columns columns(images, kernel, dilation, padding, stride);
  const IntList padded = {rows + 2 * columns.margin(0), length + 2 * columns.margin(1)};
  const Tensor places = columns.of(graph::positions(make_layout(op, padded)));
  SINTER_CHECK(x->size(-2) % columns.elements() == 0 && x->size(-1) == places.size(1), ShapeError,
               "{}: the input has sizes {}; the last two must be a multiple of the kernel's {} "
               "elements, and the {} windows of an image",
               op, result, columns.elements(), places.size(1));
  result[result.size() - 2] /= columns.elements();
  result.back() = places.numel();
  return detail::compose([&] {
    const Tensor values = x->reshape(result);
    result.back() = padded[0] * padded[1];
    const Tensor sums = index_add(zeros(result, values.dtype()), -1, places.flatten(), values);
    result.back() = padded[0];
    result.push_back(padded[1]);
    const Tensor inside =
        sums.view(result).narrow(-2, columns.margin(0), rows).narrow(-1, columns.margin(1), length);
    return detail::in_layout(inside, make_layout(op, inside.sizes()), inside.dtype());
  });
}

}  // namespace sinter::nn
