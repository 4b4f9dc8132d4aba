// The frequencies of a spectrum, their order, and the windows that shape it.
#include <numbers>
#include <sinter/fft.hpp>

#include "rules/formats.hpp"
#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"

namespace sinter::fft {
namespace {

// The integers below `count` in Float64, from which a result is rounded once.
Tensor samples(const char* op, int64_t n, int64_t count, DType dtype) {
  SINTER_CHECK(n >= 0, ShapeError, "{}: the length is {}; it cannot be negative", op, n);
  SINTER_CHECK(!rules::is_integral(dtype), TypeError,
               "{}: cannot give {} values; choose a floating dtype", op, dtype);
  return arange(count, DType::Float64);
}

Tensor shifted(const char* op, TensorArg x, const IntList& given, bool is_back) {
  const Layout& layout = graph::layout_of(op, *x);
  detail::mask_of(op, given, layout.rank());
  if (layout.rank() == 0) return x->clone();
  const IntList dims = given.empty() ? rules::row_major_order(layout.rank()) : given;
  IntList shifts;
  for (const int64_t dim : dims) shifts.push_back((x->size(dim) + is_back) / 2);
  return roll(std::move(x), shifts, dims);
}

Tensor cosine_window(const char* op, int64_t n, bool periodic, double alpha, double beta,
                     DType dtype) {
  const Tensor i = samples(op, n, n, dtype);
  if (n <= 1) return ones(n, dtype);
  return (alpha - beta * cos(i * (2 * std::numbers::pi / static_cast<double>(n - !periodic))))
      .to(dtype);
}

}  // namespace

Tensor fftshift(TensorArg x, const IntList& dims) {
  return shifted("fft::fftshift", std::move(x), dims, false);
}
Tensor ifftshift(TensorArg x, const IntList& dims) {
  return shifted("fft::ifftshift", std::move(x), dims, true);
}

Tensor fftfreq(int64_t n, double d, DType dtype) {
  const Tensor i = samples("fft::fftfreq", n, n, dtype);
  return (where(2 * i < n, i, i - n) / (static_cast<double>(n) * d)).to(dtype);
}

Tensor rfftfreq(int64_t n, double d, DType dtype) {
  return (samples("fft::rfftfreq", n, n / 2 + 1, dtype) / (static_cast<double>(n) * d)).to(dtype);
}

Tensor hamming_window(int64_t n, bool periodic, double alpha, double beta, DType dtype) {
  return cosine_window("fft::hamming_window", n, periodic, alpha, beta, dtype);
}

Tensor hann_window(int64_t n, bool periodic, DType dtype) {
  return cosine_window("fft::hann_window", n, periodic, 0.5, 0.5, dtype);
}

}  // namespace sinter::fft
