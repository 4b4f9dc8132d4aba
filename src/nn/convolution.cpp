// A convolution is one contraction of the weight with windows of the padded input.
#include <sinter/nn/convolution.hpp>
#include <variant>

#include "nn/filtering.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"

namespace sinter::nn {
namespace {

struct Settings {
  const IntList& stride;
  std::variant<IntList, Padding> padding;
  const IntList& dilation;
  int64_t groups;
};

// The padding of each dimension, at both of its ends together.
IntList total_padding(const Filtering& filtering, const Images& images, const Settings& settings,
                      const IntList& stride, const IntList& dilation) {
  IntList total = IntList::filled(images.rank(), 0);
  if (const auto* given = std::get_if<IntList>(&settings.padding)) {
    total = images.for_each_dim("padding", *given, 0);
    for (int64_t& amount : total) amount *= 2;
  } else if (std::get<Padding>(settings.padding) == Padding::Same) {
    SINTER_CHECK(stride == IntList::filled(stride.size(), 1), ValueError,
                 "{}: Padding::Same needs a stride of 1, not {}; give the padding in numbers",
                 filtering.op(), stride);
    for (size_t dim = 0; dim < total.size(); ++dim)
      total[dim] = filtering.distance(filtering.taps(dim), dilation[dim]);
  }
  return total;
}

Tensor slide_over(Filtering filtering, const Settings& settings) {
  const Images images = filtering.images();
  const IntList stride = images.for_each_dim("stride", settings.stride, 1);
  const IntList dilation = images.for_each_dim("dilation", settings.dilation, 1);
  const IntList padding = total_padding(filtering, images, settings, stride, dilation);
  IntList before, after, lengths;
  Slides slides;
  for (size_t dim = 0; dim < images.rank(); ++dim) {
    const int64_t padded = images.lengths()[dim] + padding[dim], taps = filtering.taps(dim);
    const int64_t window = filtering.distance(taps, dilation[dim]) + 1;
    SINTER_CHECK(window <= padded, ShapeError,
                 "{}: along dimension {} of space the kernel spans {} elements, but the padded "
                 "input has {}; add padding",
                 filtering.op(), dim, window, padded);
    before.push_back(padding[dim] / 2);
    after.push_back(padding[dim] - before.back());
    lengths.push_back((padded - window) / stride[dim] + 1);
    slides.push_back(
        {.places = lengths.back(), .terms = taps, .step = stride[dim], .spacing = dilation[dim]});
  }
  if (filtering.is_empty()) return filtering.empty_result(lengths);
  filtering.pad(before, after);
  return filtering.result(filtering.block(slides), lengths);
}

Tensor convolve(const char* op, size_t space, TensorArg x, TensorArg weight, const Tensor& bias,
                const Settings& settings) {
  return detail::compose([&] {
    return slide_over({op, Filtering::Kind::Direct, space, std::move(x), std::move(weight), bias,
                       settings.groups},
                      settings);
  });
}

}  // namespace

#define SINTER_CONVOLUTION(name, space, Amounts)                                        \
  Tensor name(TensorArg x, TensorArg weight, const Tensor& bias, const IntList& stride, \
              Amounts padding, const IntList& dilation, int64_t groups) {               \
    return convolve(#name, space, std::move(x), std::move(weight), bias,                \
                    {stride, padding, dilation, groups});                               \
  }
SINTER_CONVOLUTION(conv1d, 1, const IntList&)
SINTER_CONVOLUTION(conv2d, 2, const IntList&)
SINTER_CONVOLUTION(conv3d, 3, const IntList&)
SINTER_CONVOLUTION(conv1d, 1, Padding)
SINTER_CONVOLUTION(conv2d, 2, Padding)
SINTER_CONVOLUTION(conv3d, 3, Padding)
#undef SINTER_CONVOLUTION

}  // namespace sinter::nn
