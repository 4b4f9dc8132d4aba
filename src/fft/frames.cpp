// The short-time Fourier transform and its inverse.
#include <sinter/fft.hpp>

#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"

namespace sinter::fft {
namespace {

// How a signal is cut into frames.
struct Framing {
  Framing(const char* op, int64_t n_fft, std::optional<int64_t> hop_length,
          std::optional<int64_t> win_length, const Tensor& given, DType real)
      : length(n_fft), hop(hop_length.value_or(n_fft / 4)), used(win_length.value_or(n_fft)) {
    SINTER_CHECK(hop > 0 && used > 0 && used <= length, ValueError,
                 "{}: n_fft is {}, hop_length {} and win_length {}; all must be positive, and the "
                 "window no longer than n_fft",
                 op, length, hop, used);
    SINTER_CHECK(!given.defined() || given.sizes() == IntList(used), ShapeError,
                 "{}: the window has sizes {}, but win_length is {}; make them agree", op,
                 given.sizes(), used);
    const int64_t before = (length - used) / 2;
    window = given.defined() ? given : ones(used, real);
    if (used < length) window = pad(window, {before, length - used - before});
  }

  // Adds frames [..., count, length] where they overlap.
  Tensor overlapped(const Tensor& frames) const {
    IntList sizes = frames.select(-1, 0).sizes();
    sizes.back() = length + hop * (sizes.back() - 1);
    const Tensor places = arange(sizes.back()).unfold(0, length, hop).flatten();
    return index_add(zeros(sizes, frames.dtype()), -1, places, frames.flatten(-2));
  }

  int64_t length, hop, used;
  Tensor window;
};

Norm norm_for(bool normalized) { return normalized ? Norm::Ortho : Norm::Backward; }

}  // namespace

Tensor stft(TensorArg x, int64_t n_fft, std::optional<int64_t> hop_length,
            std::optional<int64_t> win_length, const Tensor& window, bool center, PadMode pad_mode,
            bool normalized, std::optional<bool> onesided, bool return_complex) {
  const char* op = "fft::stft";
  const IntList& sizes = graph::layout_of(op, *x).sizes;
  SINTER_CHECK(sizes.size() == 1 || sizes.size() == 2, ShapeError,
               "{}: the input has sizes {}; it must be a signal or a batch of them", op, sizes);
  const DType dtype = x->dtype();
  SINTER_CHECK(!rules::is_integral(dtype) && !rules::is_half(dtype), TypeError,
               "{}: is not defined for {}; convert with to(DType::Float32)", op, dtype);
  const bool is_real = !is_complex(dtype) && !(window.defined() && is_complex(window.dtype()));
  SINTER_CHECK(is_real || !onesided.value_or(false), ValueError,
               "{}: a complex signal or window has no symmetric spectrum; leave onesided out", op);
  const int64_t margin = center ? n_fft / 2 : 0;
  SINTER_CHECK(n_fft > 0 && n_fft - 2 * margin <= sizes.back(), ShapeError,
               "{}: frames of {} do not fit a signal of {}; pad it, or use a smaller n_fft", op,
               n_fft, sizes.back());
  return detail::compose([&]() -> Tensor {
    const Framing framing(op, n_fft, hop_length, win_length, window, rules::real_dtype(dtype));
    const Tensor signal =
        center ? pad(x->unsqueeze(0), {margin, margin}, pad_mode).squeeze(0) : Tensor(std::move(x));
    const Tensor frames = signal.unfold(-1, n_fft, framing.hop) * framing.window;
    const Tensor spectra =
        (onesided.value_or(is_real) ? rfft : fft)(frames, {}, -1, norm_for(normalized)).mT();
    return return_complex ? spectra : view_as_real(spectra);
  });
}

Tensor istft(TensorArg x, int64_t n_fft, std::optional<int64_t> hop_length,
             std::optional<int64_t> win_length, const Tensor& window, bool center, bool normalized,
             std::optional<bool> onesided, std::optional<int64_t> length, bool return_complex) {
  const char* op = "fft::istft";
  const Layout& layout = graph::layout_of(op, *x);
  SINTER_CHECK(is_complex(x->dtype()), TypeError,
               "{}: needs complex spectra, not {}; join their parts with view_as_complex()", op,
               x->dtype());
  SINTER_CHECK((layout.rank() == 2 || layout.rank() == 3) && layout.numel > 0, ShapeError,
               "{}: the input has sizes {}; it must be [frequencies, frames] or a batch of those, "
               "with elements",
               op, layout.sizes);
  const bool is_half = onesided.value_or(x->size(-2) != n_fft);
  SINTER_CHECK(x->size(-2) == (is_half ? n_fft / 2 + 1 : n_fft), ShapeError,
               "{}: there are {} frequencies; an n_fft of {} needs as many, or {} if onesided", op,
               x->size(-2), n_fft, n_fft / 2 + 1);
  SINTER_CHECK(
      return_complex ? !is_half : !(window.defined() && is_complex(window.dtype())), ValueError,
      "{}: a complex window needs return_complex, and that needs both sides of the spectra", op);
  const Framing framing(op, n_fft, hop_length, win_length, window, rules::real_dtype(x->dtype()));
  SINTER_CHECK(framing.hop <= framing.used && length.value_or(1) > 0, ValueError,
               "{}: hop_length is {}, win_length {} and length {}; the windows must touch, and the "
               "length be positive",
               op, framing.hop, framing.used, length.value_or(1));

  const int64_t count = x->size(-1), start = center ? n_fft / 2 : 0;
  const int64_t wanted = length.value_or(n_fft + framing.hop * (count - 1) - 2 * start);
  const auto cut = [&](const Tensor& whole) { return whole.slice(-1, start).slice(-1, 0, wanted); };
  const Tensor envelope =
      cut(framing.overlapped(square(framing.window).expand({count, n_fft}))).eval();
  SINTER_CHECK(
      all(abs(envelope) >= 1e-11).item<bool>(), ValueError,
      "{}: with a hop_length of {}, the windows are all 0 at some sample; use a shorter hop, "
      "or `center`",
      op, framing.hop);
  return detail::compose([&] {
    const Tensor frames = (return_complex ? ifft : irfft)(x->mT(), n_fft, -1, norm_for(normalized));
    const Tensor signal = cut(framing.overlapped(frames * framing.window)) / envelope;
    return signal.size(-1) < wanted ? pad(signal, {0, wanted - signal.size(-1)}) : signal;
  });
}

}  // namespace sinter::fft
