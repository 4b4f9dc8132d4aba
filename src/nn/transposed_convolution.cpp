// A transposed convolution, by phases.
//
// Input `i` and tap `k` add to the result at `i * stride + k * dilation - padding`. The remainder
// of that by the stride, its phase, depends on the tap alone. So the elements of one phase are an
// ordinary convolution with that phase's taps, and no term multiplies an inserted zero.
//
// With 4 taps, a stride of 2 and a padding of 1:
//
//   result[2 q]     = x[q - 1] w[3] + x[q]     w[1]
//   result[2 q + 1] = x[q]     w[2] + x[q + 1] w[0]
//
// Neighbouring phases that read the same inputs share a contraction.
#include <algorithm>
#include <numeric>
#include <sinter/nn/convolution.hpp>
#include <sinter/structure.hpp>
#include <vector>

#include "nn/filtering.hpp"
#include "support/check.hpp"
#include "support/integers.hpp"
#include "tensor/compose.hpp"

namespace sinter::nn {
namespace {

struct Settings {
  const IntList &stride, &padding, &output_padding, &dilation;
};

// One dimension of space.
struct Line {
  int64_t inputs, outputs, taps, stride, padding, dilation;

  int64_t places() const { return ceil_div(outputs, stride); }
  int64_t offset(int64_t tap) const { return tap * dilation - padding; }
  /// At place `q`, the tap meets input `q - lag`.
  int64_t lag(int64_t tap) const { return floor_div(offset(tap), stride); }
  int64_t phase(int64_t tap) const { return offset(tap) - lag(tap) * stride; }

  int64_t padding_before() const { return std::max<int64_t>(lag(taps - 1), 0); }
  int64_t padding_after() const { return std::max<int64_t>(places() - lag(0) - inputs, 0); }

  /// The taps of one phase are so far apart.
  int64_t period() const { return stride / std::gcd(stride, dilation); }

  /// The phase whose lowest tap is `tap`. Its taps fall as its inputs rise.
  Slide slide(int64_t tap) const {
    const int64_t terms = ceil_div(taps - tap, period()), last = tap + (terms - 1) * period();
    return {.places = places(),
            .terms = terms,
            .start = padding_before() - lag(last),
            .spacing = dilation / std::gcd(stride, dilation),
            .first_tap = last,
            .tap_step = -period()};
  }
};

bool continues(const Slide& run, const Slide& next) {
  return next.terms == run.terms && next.start == run.start &&
         next.first_tap == run.first_tap + run.phases;
}

// All the phases, in order. Those that no tap reaches have no terms.
Slides slides_along(const Line& line) {
  const int64_t phases = std::min(line.stride, line.outputs);
  IntList taps;
  for (int64_t tap = 0; tap < std::min(line.taps, line.period()); ++tap)
    if (line.phase(tap) < phases) taps.push_back(tap);
  std::ranges::sort(taps, {}, [&](int64_t tap) { return line.phase(tap); });

  Slides slides;
  int64_t done = 0;
  const auto skip_to = [&](int64_t phase) {
    if (done < phase)
      slides.push_back({.places = line.places(), .terms = 0, .phases = phase - done});
  };
  for (const int64_t tap : taps) {
    skip_to(line.phase(tap));
    done = line.phase(tap) + 1;
    if (!slides.empty() && continues(slides.back(), line.slide(tap)))
      ++slides.back().phases;
    else
      slides.push_back(line.slide(tap));
  }
  skip_to(phases);
  return slides;
}

// The block for the slides that are `chosen`, with all the phases of the dimensions after those.
Tensor interleave(const Filtering& filtering, std::span<const Line> lines, Slides& chosen) {
  const size_t dim = chosen.size();
  if (dim == lines.size()) return filtering.block(chosen);
  std::vector<Tensor> parts;
  for (const Slide& slide : slides_along(lines[dim])) {
    chosen.push_back(slide);
    parts.push_back(interleave(filtering, lines, chosen));
    chosen.pop_back();
  }
  if (parts.size() == 1) return parts[0];
  return detail::row_major(filtering.op(), cat(parts, filtering.phase_dim(dim)), parts[0].dtype());
}

std::vector<Line> lines_of(const Filtering& filtering, const Settings& settings) {
  const Images images = filtering.images();
  const IntList stride = images.for_each_dim("stride", settings.stride, 1);
  const IntList padding = images.for_each_dim("padding", settings.padding, 0);
  const IntList extra = images.for_each_dim("output_padding", settings.output_padding, 0);
  const IntList dilation = images.for_each_dim("dilation", settings.dilation, 1);
  std::vector<Line> lines;
  for (size_t dim = 0; dim < images.rank(); ++dim) {
    SINTER_CHECK(extra[dim] < std::max(stride[dim], dilation[dim]), ValueError,
                 "{}: the output padding {} must be less than the stride {} or the dilation {}",
                 filtering.op(), extra, stride, dilation);
    const int64_t inputs = images.lengths()[dim], taps = filtering.taps(dim);
    const int64_t whole = filtering.distance(inputs, stride[dim]) +
                          filtering.distance(taps, dilation[dim]) + 1 + extra[dim];
    SINTER_CHECK(whole > 2 * padding[dim], ShapeError,
                 "{}: a padding of {} leaves none of the {} elements along dimension {} of space",
                 filtering.op(), padding[dim], whole, dim);
    lines.push_back(
        {inputs, whole - 2 * padding[dim], taps, stride[dim], padding[dim], dilation[dim]});
  }
  return lines;
}

Tensor spread(Filtering filtering, const Settings& settings) {
  const std::vector<Line> lines = lines_of(filtering, settings);
  IntList before, after, lengths;
  for (const Line& line : lines) {
    before.push_back(line.padding_before());
    after.push_back(line.padding_after());
    lengths.push_back(line.outputs);
  }
  if (filtering.is_empty()) return filtering.empty_result(lengths);
  filtering.pad(before, after);
  Slides chosen;
  return filtering.result(interleave(filtering, lines, chosen), lengths);
}

}  // namespace

#define SINTER_TRANSPOSED(name, space)                                                           \
  Tensor name(TensorArg x, TensorArg weight, const Tensor& bias, const IntList& stride,          \
              const IntList& padding, const IntList& output_padding, int64_t groups,             \
              const IntList& dilation) {                                                         \
    return detail::compose([&] {                                                                 \
      return spread({#name, Filtering::Kind::Transposed, space, std::move(x), std::move(weight), \
                     bias, groups},                                                              \
                    {stride, padding, output_padding, dilation});                                \
    });                                                                                          \
  }
SINTER_TRANSPOSED(conv_transpose1d, 1)
SINTER_TRANSPOSED(conv_transpose2d, 2)
SINTER_TRANSPOSED(conv_transpose3d, 3)
#undef SINTER_TRANSPOSED

}  // namespace sinter::nn
