// The bits of what runs in lanes, which no CPU and no later release may change.
#include <gtest/gtest.h>

#include <sinter/fft.hpp>
#include <sinter/linalg.hpp>

namespace sinter::test {
namespace {

class Digest {
 public:
  void add(const Tensor& t) {
    for (const uint8_t byte : t.contiguous().flatten().view(DType::UInt8).to_vector<uint8_t>())
      hash = (hash ^ byte) * 0x100000001b3;
  }

  uint64_t hash = 0xcbf29ce484222325;
};

TEST(SameBits, ComeFromTransforms) {
  Generator stream(1);
  Digest digest;
  for (const DType dtype : {DType::Complex64, DType::Complex128})
    for (const int64_t n : {6, 35, 67, 256, 400, 1000, 1009, 2048, 2310}) {
      const Tensor z = rand({3, n}, stream, dtype);
      for (const Tensor& t : {fft::fft(z), fft::ifft(z), fft::rfft(z.real()), fft::irfft(z, n)})
        digest.add(t);
    }
  EXPECT_EQ(digest.hash, 0xa2155e1b70ec4fe7U);
}

TEST(SameBits, ComeFromSmallMatrices) {
  Generator stream(2);
  Digest digest;
  for (const DType dtype : {DType::Float32, DType::Float64, DType::Complex64, DType::Complex128})
    for (int64_t n = 1; n <= 8; ++n) {
      const Tensor a = rand({19, n, n}, stream, dtype), b = rand({19, n, 2}, stream, dtype);
      for (const Tensor& t : {linalg::solve(a, b), linalg::inv(a), linalg::det(a),
                              linalg::cholesky(a + eye(n) * 2 * n)})
        digest.add(t);
    }
  EXPECT_EQ(digest.hash, 0xc5857dea4598dbe5U);
}

}  // namespace
}  // namespace sinter::test
