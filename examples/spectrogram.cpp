// The log-mel spectrogram that a speech model is fed: 80 bands, a hundred times a second.
//
// The frames overlap, and are never stored. They are windowed, transformed, squared and summed into
// bands a few at a time, while they are in the cache.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <sinter/fft.hpp>

#include "check.hpp"

using namespace sinter;

namespace {

constexpr int64_t kRate = 16'000, kFrame = 400, kHop = 160, kBands = 80;

// The edges of the bands in hertz. They are evenly spaced on the mel scale.
Tensor band_edges() {
  const double highest = 2595 * std::log10(1 + kRate / 2.0 / 700);
  return 700 * (pow(10, linspace(0, highest, kBands + 2) / 2595) - 1);
}

// [bands, frequencies]. Each band is a triangle that peaks at one edge and ends at its neighbours.
Tensor mel_filters(const Tensor& edges) {
  const Tensor hertz = fft::rfftfreq(kFrame, 1.0 / kRate);
  const Tensor low = edges(Slice(0, -2), None), peak = edges(Slice(1, -1), None),
               high = edges(Slice(2), None);
  return relu(minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak)));
}

// [bands, frames], in decibels.
Tensor log_mel(const Tensor& sound, const Tensor& window, const Tensor& filters) {
  const Tensor power = square(abs(fft::stft(sound, kFrame, kHop, {}, window)));
  return 10 * log10(clamp_min(matmul(filters, power), 1e-10));
}

}  // namespace

int main() {
  return example::run([] {
    // Ten seconds of a tone that rises from 500 to 4,500 Hz, in a little noise.
    constexpr double kStart = 500, kRise = 400;
    const Tensor seconds = arange(10 * kRate, DType::Float64) / kRate;
    const Tensor tone = sin(2 * std::numbers::pi * (kStart + kRise / 2 * seconds) * seconds);
    const Tensor sound = (tone.to(DType::Float32) + 0.01 * randn_like(tone, DType::Float32)).eval();
    const Tensor edges = band_edges().eval();

    const Tensor picture = log_mel(sound, fft::hann_window(kFrame), mel_filters(edges));

    const Tensor loudest = edges(Slice(1, -1))[argmax(picture, 0)];
    const Tensor pitch = kStart + kRise * arange(picture.size(1)) * kHop / kRate;
    for (int64_t frame = 100; frame < picture.size(1); frame += 200)
      std::printf("after %.0f s the loudest band is at %4.0f Hz, and the tone at %4.0f Hz\n",
                  static_cast<double>(frame * kHop) / kRate, loudest[frame].item<double>(),
                  pitch[frame].item<double>());
    example::check(allclose(loudest, pitch, 0.05, 50), "the loudest band follows the tone");
  });
}
