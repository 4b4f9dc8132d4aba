// Fourier transforms, in namespace sinter::fft. sinter.hpp does not include them.
//
// They take any length, are lazy, and have the same bits everywhere. Bool and integers become
// Float32.
#pragma once

#include <cstdint>
#include <optional>

#include "sinter.hpp"

namespace sinter::fft {

/// Which of a transform and its inverse is divided by the length. Ortho divides both by its root.
enum class Norm { Backward, Forward, Ortho };

// Along one dimension. The signal is cut to `n` elements, or padded with zeros.

SINTER_API Tensor fft(TensorArg x, std::optional<int64_t> n = {}, int64_t dim = -1,
                      Norm norm = Norm::Backward);
SINTER_API Tensor ifft(TensorArg x, std::optional<int64_t> n = {}, int64_t dim = -1,
                       Norm norm = Norm::Backward);
/// Of a real signal: the first `n / 2 + 1` elements, of which the others are conjugates.
SINTER_API Tensor rfft(TensorArg x, std::optional<int64_t> n = {}, int64_t dim = -1,
                       Norm norm = Norm::Backward);
/// From such a half to the real signal, which has an even length unless `n` is given.
SINTER_API Tensor irfft(TensorArg x, std::optional<int64_t> n = {}, int64_t dim = -1,
                        Norm norm = Norm::Backward);
/// From half of a signal with that symmetry to its real spectrum, and back.
SINTER_API Tensor hfft(TensorArg x, std::optional<int64_t> n = {}, int64_t dim = -1,
                       Norm norm = Norm::Backward);
SINTER_API Tensor ihfft(TensorArg x, std::optional<int64_t> n = {}, int64_t dim = -1,
                        Norm norm = Norm::Backward);

// Along several. `sizes` are like `n`, and -1 keeps one. Without `dims`, they are the last of the
// dimensions; without either, all are transformed. The last of `dims` is the one that is halved.

SINTER_API Tensor fft2(TensorArg x, const IntList& sizes = {}, const IntList& dims = {-2, -1},
                       Norm norm = Norm::Backward);
SINTER_API Tensor ifft2(TensorArg x, const IntList& sizes = {}, const IntList& dims = {-2, -1},
                        Norm norm = Norm::Backward);
SINTER_API Tensor rfft2(TensorArg x, const IntList& sizes = {}, const IntList& dims = {-2, -1},
                        Norm norm = Norm::Backward);
SINTER_API Tensor irfft2(TensorArg x, const IntList& sizes = {}, const IntList& dims = {-2, -1},
                         Norm norm = Norm::Backward);
SINTER_API Tensor hfft2(TensorArg x, const IntList& sizes = {}, const IntList& dims = {-2, -1},
                        Norm norm = Norm::Backward);
SINTER_API Tensor ihfft2(TensorArg x, const IntList& sizes = {}, const IntList& dims = {-2, -1},
                         Norm norm = Norm::Backward);

SINTER_API Tensor fftn(TensorArg x, const IntList& sizes = {}, const IntList& dims = {},
                       Norm norm = Norm::Backward);
SINTER_API Tensor ifftn(TensorArg x, const IntList& sizes = {}, const IntList& dims = {},
                        Norm norm = Norm::Backward);
SINTER_API Tensor rfftn(TensorArg x, const IntList& sizes = {}, const IntList& dims = {},
                        Norm norm = Norm::Backward);
SINTER_API Tensor irfftn(TensorArg x, const IntList& sizes = {}, const IntList& dims = {},
                         Norm norm = Norm::Backward);
SINTER_API Tensor hfftn(TensorArg x, const IntList& sizes = {}, const IntList& dims = {},
                        Norm norm = Norm::Backward);
SINTER_API Tensor ihfftn(TensorArg x, const IntList& sizes = {}, const IntList& dims = {},
                         Norm norm = Norm::Backward);

/// Moves the frequency 0 to the middle of `dims`, or of all dimensions; and back.
SINTER_API Tensor fftshift(TensorArg x, const IntList& dims = {});
SINTER_API Tensor ifftshift(TensorArg x, const IntList& dims = {});

/// The frequency of each element of `fft`, or of `rfft`, for `n` samples that are `d` apart.
SINTER_API Tensor fftfreq(int64_t n, double d = 1, DType dtype = DType::Float32);
SINTER_API Tensor rfftfreq(int64_t n, double d = 1, DType dtype = DType::Float32);

/// The spectra of frames of `n_fft` samples, as [batch, frequencies, frames] or without the batch.
///
/// Frames are `hop_length` apart, by default a quarter of `n_fft`. Each is multiplied by `window`,
/// which has `win_length` elements and is centred among zeros. With `center`, the signal is padded
/// so that frame i lies around sample `i * hop_length`. A real signal is `onesided` by default.
/// Without `return_complex`, the result is as `view_as_real` would give it.
SINTER_API Tensor stft(TensorArg x, int64_t n_fft, std::optional<int64_t> hop_length = {},
                       std::optional<int64_t> win_length = {}, const Tensor& window = {},
                       bool center = true, PadMode pad_mode = PadMode::Reflect,
                       bool normalized = false, std::optional<bool> onesided = {},
                       bool return_complex = true);
/// The signal that has such spectra, cut or padded to `length`. It evaluates `window`, whose
/// overlapping copies must cover every sample.
SINTER_API Tensor istft(TensorArg x, int64_t n_fft, std::optional<int64_t> hop_length = {},
                        std::optional<int64_t> win_length = {}, const Tensor& window = {},
                        bool center = true, bool normalized = false,
                        std::optional<bool> onesided = {}, std::optional<int64_t> length = {},
                        bool return_complex = false);

/// `alpha - beta * cos(2 pi i / n)`. One that is not `periodic` is symmetric, with `n - 1` for `n`.
SINTER_API Tensor hamming_window(int64_t n, bool periodic = true, double alpha = 0.54,
                                 double beta = 0.46, DType dtype = DType::Float32);
/// The same with 0.5 for both.
SINTER_API Tensor hann_window(int64_t n, bool periodic = true, DType dtype = DType::Float32);

inline Tensor hamming_window(int64_t n, DTypeArg dtype) {
  return hamming_window(n, true, 0.54, 0.46, dtype.dtype);
}
inline Tensor hann_window(int64_t n, DTypeArg dtype) { return hann_window(n, true, dtype.dtype); }

}  // namespace sinter::fft
