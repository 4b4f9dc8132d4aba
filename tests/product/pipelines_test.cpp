// Products and windows, with what feeds and follows them, in bands.
#include <functional>
#include <sinter/nn.hpp>

#include "product/draw.hpp"
#include "support/memory_meter.hpp"

namespace sinter::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

SINTER_BACKEND_SUITE(Pipelines);

constexpr auto kReproducible = MatmulMode::Reproducible;

// The most bytes that are in use beside the result's.
int64_t spare_bytes(const std::function<Tensor()>& compute) {
  const ThreadLimit one(1);
  compute().eval();
  const MemoryMeter meter;
  const Tensor result = compute().eval();
  return meter.peak_bytes() - result.numel() * element_size(result.dtype());
}

// A chain of random steps on a tensor of three dimensions. The same seed gives the same steps.
class Chain {
 public:
  Chain(uint64_t seed, bool is_eager) : random_(seed), is_eager_(is_eager) { manual_seed(seed); }

  Tensor run(int64_t more_rows) {
    const int64_t batch = random_.one_of({1, 2, 3, 40}), columns = random_.between(20, 90);
    Tensor x = noise({batch, 200'000 / batch / columns + random_.below(50) + more_rows, columns});
    for (int left = random_.between(2, 6); left > 0; --left) x = step(x);
    if (random_.percent(70)) return x.eval();
    Tensor out = noise(x.sizes());
    return out.copy_(x + out);
  }

 private:
  Tensor now(const Tensor& x) const { return is_eager_ ? x.eval() : x; }

  Tensor step(const Tensor& x) {
    const int64_t dim = random_.between(1, 2), size = x.size(dim);
    switch (random_.below(13)) {
      case 0: return now(softmax(x, 2));
      case 1: return now(x - now(mean(x, dim, true)));
      case 2: return now(now(tanh(x)) + x);
      case 3:
        return now(where(now(arange(x.size(1)).unsqueeze(1) % 3 > arange(x.size(2)) % 4), x, 0));
      case 4: return size > 8 ? x.slice(dim, 2, -1) : now(flip(x, dim));
      case 5: return now(cat({x, now(x.slice(dim, 0, 3) * 2)}, dim));
      case 6: return now(sum(padded(x).unfold(1, 3, random_.between(1, 2)), 3));
      case 7:
        return now(nn::conv2d(padded(x), now(noise({x.size(0), 1, 4, random_.between(2, 4)}) / 3),
                              {}, 1, 0, 1, x.size(0)));
      case 8: return now(flip(x, dim));
      case 9: return product(now(padded(x).unfold(1, 2, 1).flatten(2)));
      default: return product(x);
    }
  }

  Tensor padded(const Tensor& x) {
    if (random_.percent(70)) return now(pad(x, {1, 1, 2, 1}));
    return now(pad(x, {1, 1, 2, 1}, PadMode::Replicate));
  }

  Tensor product(const Tensor& x) {
    const Tensor w = any_matrix(random_, x.size(2), random_.between(20, 90), DType::Float32);
    return now(matmul(x, random_.percent(50) ? w : now(w / 8), kReproducible));
  }

  Random random_;
  const bool is_eager_;
};

TEST_P(Pipelines, GiveTheBitsOfOneOpAtATime) {
  for (int seed = 0; seed < rounds(GetParam() == Backend::Jit ? 2 : 12); ++seed)
    for (const int64_t more_rows : {0, 1, 7}) {
      set_num_threads(1 + (seed + more_rows) % 2);
      ASSERT_TRUE(has_bits_of(Chain(seed, false).run(more_rows), Chain(seed, true).run(more_rows)))
          << "seed " << seed << " with " << more_rows << " more rows";
    }
}

TEST_P(Pipelines, AProductIsLazyAndTakesInWhatFeedsAndFollowsIt) {
  const Tensor x = noise({40, 30}), w = noise({30, 50}), bias = noise(50);
  reset_stats();
  const Tensor y = gelu(matmul(x * 0.5, w, kReproducible) + bias);
  EXPECT_EQ(launches(), 0);
  EXPECT_THAT(explain(y), HasSubstr("kernel 1 of 1"));
  y.eval();
  EXPECT_EQ(launches(), 1);
  EXPECT_EQ(stats().buffers_allocated, 1);
  EXPECT_EQ(stats().library_calls, 0);
}

TEST_P(Pipelines, WeightsAreNeverCopied) {
  const Tensor x = noise({1, 1024}), scales = noise({2048, 1});
  for (const DType stored : {DType::Int8, DType::BFloat16}) {
    const Tensor w = noise({2048, 1024}, stored);
    EXPECT_LT(spare_bytes([&] { return matmul(x, w.to(DType::Float32).t()); }), 64 << 10);
    EXPECT_LT(spare_bytes([&] { return matmul(x, (w * scales).t()); }), 1 << 20);
  }
}

TEST_P(Pipelines, AttentionDoesNotStoreItsScores) {
  const Tensor q = noise({2, 1024, 8}), k = noise({2, 1024, 8}), v = noise({2, 1024, 8});
  const auto attend = [&] {
    const Tensor scores = matmul(q, k.transpose(1, 2)) / 4;
    const Tensor is_past = arange(1024) <= arange(1024).unsqueeze(1);
    const Tensor shares = softmax(where(is_past, scores, -INFINITY), -1);
    return Tensor(tanh(matmul(shares, v))).eval();
  };
  EXPECT_LT(spare_bytes(attend), 2 << 20);
}

TEST_P(Pipelines, APaddedImageIsNotStored) {
  const Tensor x = noise({1, 4, 600, 600}), w = noise({8, 4, 1, 3});
  EXPECT_LT(spare_bytes([&] { return relu(nn::conv2d(exp(x), w, {}, 1, 1)); }), 2 << 20);
}

TEST_P(Pipelines, WhatIsCostlyUnderWindowsIsComputedBandByBand) {
  const Tensor x = noise({1200, 1000});
  EXPECT_LT(spare_bytes([&] { return sum(pad(tanh(x), {0, 0, 1, 1}).unfold(0, 3, 1), 2); }),
            2 << 20);
}

TEST_P(Pipelines, WindowsOverAPlainPaddedTensorNeedNoBands) {
  const Tensor x = noise({1, 32, 112, 112}).contiguous(MemoryFormat::ChannelsLast).eval();
  EXPECT_THAT(explain(amax(pad(x, {1, 1, 1, 1}).unfold(2, 3, 2).unfold(3, 3, 2), {4, 5})),
              Not(HasSubstr("bands")));
}

TEST_P(Pipelines, WindowsThatAreReshapedIntoAMatrixAreNotStored) {
  const Tensor x = noise({2, 4, 150, 200}), w = noise({16, 4, 3, 3});
  const auto convolve = [&]() -> Tensor {
    const Tensor windows = pad(x, {1, 1, 1, 1}).unfold(2, 3, 1).unfold(3, 3, 1);
    return matmul(windows.permute({0, 2, 3, 1, 4, 5}).reshape({-1, 36}), w.flatten(1).t());
  };
  EXPECT_LT(spare_bytes(convolve), 1 << 20);
  EXPECT_TRUE(has_bits_of(convolve().view({2, 150, 200, 16}).permute({0, 3, 1, 2}),
                          nn::conv2d(x, w, {}, 1, 1)));
}

TEST_P(Pipelines, AGrowingKeyCacheCompilesNothingNew) {
  const Tensor q = noise({4, 1, 32}), keys = noise({4, 200, 32}), values = noise({4, 200, 32});
  for (int64_t length = 40; length <= 200; ++length) {
    if (length == 42) reset_stats();
    const Tensor scores = matmul(q, keys.slice(1, 0, length).transpose(1, 2));
    matmul(softmax(scores, -1), values.slice(1, 0, length)).eval();
  }
  EXPECT_EQ(stats().kernels_compiled, 0);
  EXPECT_LT(stats().plans_made, 12);
}

TEST_P(Pipelines, AHeldProductIsComputedOnce) {
  const Tensor x = noise({40, 30}), w = noise({30, 50});
  const Tensor hidden = relu(matmul(x, w));
  sum(hidden).eval();
  EXPECT_THAT(explain(hidden + 1), Not(HasSubstr("product")));
}

TEST_P(Pipelines, AWriteMayReadItsDestinationAnywhere) {
  const Tensor w = noise({64, 64}), mixing = noise({4096, 20});
  const std::function<Tensor(const Tensor&)> formulas[] = {
      [&](const Tensor& x) -> Tensor { return matmul(x, w) + x; },
      [&](const Tensor& x) -> Tensor { return matmul(mixing, x.slice(0, 0, 20)) + x; },
      [&](const Tensor& x) -> Tensor { return matmul(mixing, w.slice(0, 0, 20)) + flip(x, 0); },
      [&](const Tensor& x) -> Tensor { return matmul(mixing, w.slice(0, 0, 20)) * x[0]; }};
  for (const auto& formula : formulas) {
    Tensor x = noise({4096, 64});
    const Tensor wanted = formula(x).eval();
    x.copy_(formula(x));
    EXPECT_TRUE(has_bits_of(x, wanted));
  }
}

TEST_P(Pipelines, ALaterWriteDoesNotReachAProduct) {
  Tensor x = noise({40, 30});
  const Tensor w = noise({30, 50}), wanted = matmul(x, w).eval(), pending = matmul(x, w);
  x += 1;
  EXPECT_TRUE(has_bits_of(pending, wanted));
}

TEST_P(Pipelines, AFactorsFaultIsNotLost) {
  const Tensor table = noise({5, 30}), w = noise({30, 50}), rows = arange(40).eval();
  EXPECT_ERROR((matmul(index_select(table, 0, rows), w)[0] + 1).eval(), IndexError, "out of range");
}

}  // namespace
}  // namespace sinter::test
