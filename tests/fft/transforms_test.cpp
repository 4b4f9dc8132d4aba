// Transforms against their definition, at lengths that take each method.
#include <complex>
#include <numbers>
#include <sinter/fft.hpp>

#include "support/backends.hpp"

namespace sinter::test {
namespace {

using Complex = std::complex<double>;
using ::testing::HasSubstr;

// The largest error of a few elements of each row's spectrum, against the root of its energy.
double error_of(const Tensor& spectrum, const Tensor& signal, int sign) {
  const std::vector<Complex> x = signal.to_vector<Complex>(), y = spectrum.to_vector<Complex>();
  const int64_t n = signal.size(-1), count = spectrum.size(-1);
  std::vector<std::complex<long double>> roots(n);
  for (int64_t j = 0; j < n; ++j)
    roots[j] = std::polar(1.0L, sign * 2 * std::numbers::pi_v<long double> * j / n);
  double worst = 0;
  for (const int64_t row : {int64_t{0}, signal.size(0) - 1})
    for (const int64_t k : {int64_t{0}, int64_t{1}, count / 3, count / 2, count - 2, count - 1}) {
      if (k < 0 || k >= count) continue;
      std::complex<long double> sum = 0;
      double energy = 0;
      for (int64_t j = 0; j < n; ++j) {
        sum += std::complex<long double>(x[row * n + j]) * roots[j * k % n];
        energy += std::norm(x[row * n + j]);
      }
      worst = std::max(worst, std::abs(Complex(sum) - y[row * count + k]) / std::sqrt(energy));
    }
  return worst;
}

double distance(const Tensor& a, const Tensor& b) { return max(abs(a - b)).item<double>(); }

class Lengths : public ::testing::TestWithParam<int64_t> {};

// Each radix; a large prime; long ones that fill the lanes or do not; long ones with a large prime.
INSTANTIATE_TEST_SUITE_P(, Lengths,
                         ::testing::Values(1, 2, 3, 4, 5, 6, 7, 12, 30, 61, 64, 67, 134, 251, 400,
                                           512, 513, 1000, 1009, 1024, 2018, 3721, 4096, 6000,
                                           30030));

TEST_P(Lengths, AgreeWithTheDefinition) {
  const int64_t n = GetParam(), rows = n < 600 ? 19 : 2;
  for (const DType dtype : {DType::Complex64, DType::Complex128}) {
    const double bound = 16 * finfo(dtype).eps;
    const Tensor z = randn({rows, n}, dtype).eval(), x = z.real().contiguous();
    EXPECT_LT(error_of(fft::fft(z), z, -1), bound) << dtype;
    EXPECT_LT(error_of(fft::ifft(z, {}, -1, fft::Norm::Forward), z, 1), bound) << dtype;
    EXPECT_LT(error_of(fft::rfft(x), x, -1), bound) << dtype;
    EXPECT_LT(distance(fft::ifft(fft::fft(z)), z), bound) << dtype;
    EXPECT_LT(distance(fft::irfft(fft::rfft(x), n), x), 2 * bound) << dtype;
  }
}

TEST_P(Lengths, GiveEachSignalItsOwnBitsWhereverItLies) {
  const int64_t n = GetParam();
  const Tensor z = randn({n < 5000 ? 21 : 3, n}, DType::Complex64).eval(), x = z.real();
  const Tensor spectra = fft::fft(z).eval(), halves = fft::rfft(x.contiguous()).eval();
  EXPECT_TRUE(equal(fft::fft(z[2]), spectra[2]));
  EXPECT_TRUE(equal(fft::fft(z.t().contiguous(), {}, 0), spectra.t()));
  EXPECT_TRUE(equal(fft::rfft(x), halves));
  EXPECT_TRUE(equal(fft::irfft(halves.t().contiguous(), n, 0).t(), fft::irfft(halves, n)));
}

TEST(Transforms, HaveTheSameBitsAtAnyThreadCount) {
  for (const IntList& sizes : {IntList(1, 1 << 17), IntList(999, 400), IntList(1, 50'021)}) {
    const Tensor x = randn(sizes).eval();
    const auto on = [&](int threads) {
      const ThreadLimit limit(threads);
      return fft::rfft(x).eval();
    };
    EXPECT_TRUE(equal(on(1), on(3))) << sizes;
  }
}

TEST(Transforms, OfARealSignalAreRealAtBothEnds) {
  for (const int64_t n : {8, 9, 67, 134}) {
    const Tensor spectrum = fft::rfft(randn({n}));
    EXPECT_EQ(spectrum.imag()[0].item<double>(), 0) << n;
    EXPECT_TRUE(n % 2 == 1 || spectrum.imag()[-1].item<double>() == 0) << n;
  }
}

SINTER_BACKEND_SUITE(Pending);

TEST_P(Pending, AreLazyAndKeepTheValuesOfTheirInput) {
  const Tensor x = ones({4}).eval();
  reset_stats();
  const Tensor spectrum = fft::rfft(x);
  EXPECT_EQ(launches(), 0);
  EXPECT_THAT(explain(spectrum), HasSubstr("lanes   real_fft of 1 signals of 4"));
  x.zero_();
  EXPECT_EQ(spectrum.real().to_vector<float>(), (std::vector<float>{4, 0, 0}));
  EXPECT_EQ(stats().library_calls, 0);
}

TEST_P(Pending, RunInBandsWithWhatFeedsAndFollowsThem) {
  const Tensor sound = randn({400'000}).eval(), window = fft::hann_window(400).eval();
  const auto frames = [&] { return sound.unfold(0, 400, 160) * window; };
  const Tensor apart = square(fft::rfft(frames().eval()).eval().abs()).eval();
  reset_stats();
  const Tensor power = square(abs(fft::rfft(frames())));
  EXPECT_THAT(explain(power), HasSubstr("computed in bands"));
  power.eval();
  EXPECT_EQ(launches(), 1);
  EXPECT_EQ(stats().buffers_allocated, 1);
  EXPECT_TRUE(equal(power, apart));
}

TEST_P(Pending, AreNotCutWithinASignal) {
  const Tensor x = randn({2, 1 << 18}).eval();
  EXPECT_TRUE(equal(abs(fft::rfft(x * 2)), abs(fft::rfft((x * 2).eval()).eval())));
  const Tensor image = randn({700, 900}).eval();
  EXPECT_TRUE(equal(abs(fft::rfft2(image * 2)), abs(fft::rfft2((image * 2).eval()).eval())));
}

TEST_P(Pending, ShareAPlanBetweenLengths) {
  for (int64_t n = 40; n < 60; ++n) {
    const Tensor x = randn({n - 37, n}, DType::Float64).eval();
    EXPECT_LT(error_of(fft::rfft(x * 2) / 2, x, -1), 1e-14) << n;
  }
}

TEST_P(Pending, WriteOverTheirOwnInput) {
  const Tensor x = randn({300, 1024}).eval(), expected = fft::irfft(fft::rfft(x) * 2).eval();
  x.copy_(fft::irfft(fft::rfft(x) * 2));
  EXPECT_TRUE(equal(x, expected));
}

TEST(Transforms, TakeAnEmptyBatch) {
  EXPECT_EQ(fft::rfft2(zeros({0, 4, 6})).eval().sizes(), IntList(0, 4, 4));
  EXPECT_TRUE(equal(fft::fft(zeros({2, 0}), 3), zeros({2, 3}, DType::Complex64)));
}

TEST(Transforms, RefuseWhatTheyCannotTake) {
  EXPECT_ERROR(fft::rfft(zeros({4}, DType::Complex64)), TypeError,
               "fft::rfft: needs a real signal");
  EXPECT_ERROR(fft::fft(zeros({4}, DType::Float16)), TypeError, "convert with to(DType::Float32)");
  EXPECT_ERROR(fft::irfft(zeros({1})), ShapeError, "fft::irfft: a signal would have 0 elements");
  EXPECT_ERROR(fft::fft(zeros({4}), -1), ShapeError, "would have -1 elements");
  EXPECT_ERROR(fft::fft(zeros({4}), INT64_MAX), LimitError, "");
  EXPECT_ERROR(fft::fft2(zeros({4})), IndexError, "fft::fft2: dimension -2 is out of range");
  EXPECT_ERROR(fft::fftn(zeros({4, 4}), {2}, {0, 1}), ShapeError, "1 sizes for 2 dimensions");
  EXPECT_ERROR(fft::stft(zeros({4}), 16, {}, {}, {}, false), ShapeError,
               "do not fit a signal of 4");
  EXPECT_ERROR(fft::istft(zeros({5, 3}, DType::Complex64), 8, 2, 8, fft::hann_window(8), false),
               ValueError, "the windows are all 0 at some sample");
}

TEST(Frames, ComeBackAsTheirSignal) {
  const Tensor x = randn({2, 4000}).eval(), window = fft::hann_window(256);
  const Tensor spectra = fft::stft(x, 256, 64, {}, window);
  EXPECT_EQ(spectra.sizes(), IntList(2, 129, 63));
  EXPECT_LT(distance(fft::istft(spectra, 256, 64, {}, window, true, false, {}, 4000), x), 1e-5);
}

}  // namespace
}  // namespace sinter::test
