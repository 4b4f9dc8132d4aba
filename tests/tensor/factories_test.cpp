#include <algorithm>
#include <array>
#include <thread>

#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using enum DType;
using Ints = std::vector<int64_t>;

SINTER_BACKEND_SUITE(Factories);

TEST_P(Factories, TakeOptionsInEverySpelling) {
  EXPECT_EQ(zeros({2}).dtype(), Float32);
  EXPECT_EQ(zeros({2}, {}).dtype(), Float32);
  EXPECT_EQ(zeros({2}, Int8).dtype(), Int8);
  EXPECT_EQ(zeros({2}, {.dtype = Int8}).dtype(), Int8);
  EXPECT_EQ(full({2}, 7).dtype(), Float32);
  EXPECT_EQ(full({2}, std::complex<double>(0, 1)).dtype(), Complex64);
  EXPECT_EQ(arange(5, {}).numel(), 5);
  EXPECT_EQ(eye(3, {}).numel(), 9);
  EXPECT_EQ(empty(Ints{2, 3}).dim(), 2);
  EXPECT_EQ(empty({}).dim(), 0);
}

TEST_P(Factories, AllocateOneBufferEachAndOnlyWhenNeeded) {
  const std::vector<Tensor> lazy = {zeros({9}), full({9}, 2), arange(9), linspace(0, 1, 9),
                                    eye(3),     rand({9}),    randn({9})};
  EXPECT_EQ(stats().buffers_allocated, 0);
  eval(lazy);
  EXPECT_EQ(stats().buffers_allocated, lazy.size());
  const std::vector<Tensor> eager = {empty({9}), empty_strided({3}, {4}), empty_like(lazy[0]),
                                     tensor({1, 2})};
  EXPECT_EQ(stats().buffers_allocated, lazy.size() + eager.size());
}

TEST_P(Factories, FuseWithWhatReadsThem) {
  const Tensor x = (eye(7) * arange(7) + linspace(0, 6, 7) + floor(rand({7, 7}))).eval();
  EXPECT_EQ(launches(), 1);
  EXPECT_EQ(stats().buffers_allocated, 1);
  EXPECT_MATCH(x.diagonal(), arange(0, 14, 2, Float32));
}

TEST_P(Factories, RefuseSizesThatCannotBe) {
  EXPECT_ERROR(empty({2, -3}), ShapeError, "empty: sizes [2, -3]");
  EXPECT_ERROR(zeros({INT64_MAX, 0, 2}), LimitError, "too large");
  EXPECT_ERROR(empty_strided({2}, {-1}), ShapeError, "negative");
  EXPECT_ERROR(empty_strided({2}, {1, 1}), ShapeError, "differ in length");
  EXPECT_ERROR(empty({2}, {.memory_format = MemoryFormat::Preserve}), ValueError, "name a format");
}

TEST_P(Factories, ArangeCountsExactly) {
  EXPECT_MATCH(arange(3), tensor({0, 1, 2}, Int64));
  EXPECT_MATCH(arange(5, -2, -3), tensor({5, 2, -1}, Int64));
  EXPECT_MATCH(arange(INT64_MAX - 2, INT64_MAX), tensor({INT64_MAX - 2, INT64_MAX - 1}));
  EXPECT_MATCH(arange(0, 0.35, 0.1), tensor({0.0F, 0.1F, 0.2F, 0.3F}));
  EXPECT_MATCH(arange(0.5, 4, 1.5, Int64), tensor({0, 1, 2}, Int64));
  EXPECT_EQ(arange(2, 2).numel(), 0);
  EXPECT_ERROR(arange(0, 3, 0), ValueError, "steps of 0");
  EXPECT_ERROR(arange(3, 0), ValueError, "do not lead from 3 to 0");
  EXPECT_ERROR(arange(kInf), ValueError, "finite");
  EXPECT_ERROR(arange(0, 1, 1e-30), LimitError, "too many");
}

TEST_P(Factories, LinspaceHitsBothEnds) {
  EXPECT_MATCH(linspace(0, 1, 7),
               tensor({0.0F, 0.16666667F, 0.33333334F, 0.5F, 0.6666666F, 0.8333333F, 1.0F}));
  EXPECT_MATCH(linspace(0.5, 10.5, 4, Int32), tensor({0, 3, 6, 10}));
  EXPECT_MATCH(linspace(3, 9, 1), tensor({3.0F}));
  EXPECT_MATCH(imag(linspace(0, std::complex<double>(2, 4), 3)), tensor({0.0F, 2.0F, 4.0F}));
  EXPECT_EQ(linspace(0, 1, 0).numel(), 0);
  EXPECT_ERROR(linspace(0, 1, -1), ValueError, "0 or more");
}

TEST_P(Factories, EyeMayBeOblong) {
  EXPECT_MATCH(eye(2, 3, Int32), tensor({{1, 0, 0}, {0, 1, 0}}));
}

TEST_P(Factories, TensorCopiesNestedListsAndVectors) {
  const Tensor x = tensor({{{{1.0, 2.0}}, {{3.0, 4.0}}}});
  EXPECT_EQ(x.dtype(), Float64);
  EXPECT_EQ(x.sizes(), (Ints{1, 2, 1, 2}));
  EXPECT_EQ(x.to_vector<int64_t>(), (Ints{1, 2, 3, 4}));
  EXPECT_MATCH(tensor(std::vector<bool>{true, false}), tensor({true, false}));
  EXPECT_MATCH(tensor(std::vector<Ints>{{1}, {2}}), tensor({{1}, {2}}, Int64));
  EXPECT_MATCH(tensor(2.5F), scalar_tensor(2.5));
  EXPECT_EQ(tensor(Ints{}).sizes(), Ints{0});
  EXPECT_ERROR(tensor({{1, 2}, {3}}), ShapeError, "ragged");
}

SINTER_BACKEND_SUITE(Blobs);

TEST_P(Blobs, ShareTheCallersMemory) {
  std::array<int16_t, 6> memory = {0, 1, 2, 3, 4, 5};
  from_blob(memory.data(), {3}, {2}) = 9;
  EXPECT_EQ(memory, (std::array<int16_t, 6>{9, 1, 9, 3, 9, 5}));
  EXPECT_MATCH(from_blob(std::span(memory), {2, 2}), tensor({{9, 1}, {9, 3}}, Int16));
  EXPECT_EQ(from_blob(std::span(memory)).data<int16_t>(), memory.data());
}

TEST_P(Blobs, OverConstMemoryRefuseWrites) {
  const float memory[] = {1, 2};
  EXPECT_ERROR(from_blob(memory, {2}).zero_(), Error, "zero_");
}

TEST_P(Blobs, CallTheDeleterOnceTheLastViewIsGone) {
  float memory[4] = {};
  std::vector<void*> deleted;
  const auto deleter = [&](void* pointer) { deleted.push_back(pointer); };
  EXPECT_ERROR(from_blob(memory, {-4}, {1}, Float32, deleter), ShapeError, "negative");
  Tensor view = from_blob(memory, {4}, {1}, Float32, deleter)[2];
  EXPECT_TRUE(deleted.empty());
  view = Tensor();
  EXPECT_EQ(deleted, std::vector<void*>{memory});
}

TEST_P(Blobs, MustBeThereAndAligned) {
  alignas(8) char memory[16] = {};
  EXPECT_ERROR(from_blob(nullptr, {1}, Float32), ValueError, "null");
  EXPECT_ERROR(from_blob(memory + 1, {1}, Float32), ValueError, "multiple of 4");
  EXPECT_ERROR(from_blob(std::span(memory), {17}), ShapeError, "the span has 16");
  EXPECT_EQ(from_blob(nullptr, {0}, Float32).numel(), 0);
}

// The statistical bounds below fail a perfect generator about once in a million seeds.
constexpr int kDraws = 40000;

// Kolmogorov and Smirnov's statistic, scaled by the root of the count.
double distance(std::vector<double> sample, double (*distribution)(double)) {
  std::ranges::sort(sample);
  double largest = 0;
  for (size_t i = 0; i < sample.size(); ++i)
    largest = std::max(largest, std::abs(distribution(sample[i]) - (i + 0.5) / sample.size()));
  return largest * std::sqrt(sample.size());
}

// The correlation of two standard normal samples, in standard deviations.
double correlation(const Tensor& a, const Tensor& b) {
  return std::abs(sum(a * b).item<double>()) / std::sqrt(a.numel());
}

SINTER_BACKEND_SUITE(Random);

TEST_P(Random, FollowsItsDistribution) {
  Generator stream(1);
  for (const DType dtype : {Float32, Float64}) {
    EXPECT_LT(
        distance(rand({kDraws}, stream, dtype).to_vector<double>(), [](double x) { return x; }),
        2.7);
    EXPECT_LT(distance(randn({kDraws}, stream, dtype).to_vector<double>(),
                       [](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; }),
              2.7);
  }
  EXPECT_NEAR(mean(square(abs(randn({kDraws}, stream, Complex64)))).item<double>(), 1, 0.025);
}

TEST_P(Random, IsUncorrelatedAcrossNeighboursDrawsAndSeeds) {
  Generator stream(2), next_seed(3);
  const Tensor x = randn({kDraws}, stream);
  EXPECT_LT(correlation(x.slice(0, 1), x.slice(0, 0, -1)), 5);
  EXPECT_LT(correlation(x, randn({kDraws}, stream)), 5);
  EXPECT_LT(correlation(x, randn({kDraws}, next_seed)), 5);
}

TEST_P(Random, StaysBelowOneInHalfPrecision) {
  EXPECT_EQ(amax(rand({kDraws}, BFloat16)).item<double>(), 1 - 0x1p-8);
  EXPECT_LT(amax(rand({kDraws}, Float16)).item<double>(), 1);
}

TEST_P(Random, IntegersFillTheirRangeEvenly) {
  Generator stream(4);
  const Ints dice = randint(-2, 3, {kDraws}, stream).to_vector<int64_t>();
  for (int64_t face = -2; face < 3; ++face)
    EXPECT_NEAR(std::ranges::count(dice, face), kDraws / 5.0, 420);
  const Tensor wide = randint(INT64_MIN, INT64_MAX, {kDraws}, stream);
  EXPECT_NEAR(sum(wide < 0).item<double>(), kDraws / 2.0, 500);
  EXPECT_NEAR(sum(wide & 1).item<double>(), kDraws / 2.0, 500);
  EXPECT_ERROR(randint(3, 3, {1}), ValueError, "no integer from 3 up to 3");
  EXPECT_ERROR(randint(-1, 3, {1}, UInt8), ValueError, "do not fit in UInt8");
  EXPECT_ERROR(rand({1}, Int32), TypeError, "randint()");
}

// The first word of Philox4x32-10 for a zero counter and key is 0x6627e8d5.
TEST_P(Random, IsOneStreamForASeedHoweverItIsCut) {
  manual_seed(0);
  const Tensor whole = rand({100});
  Generator stream(0);
  const Tensor head = rand({37}, stream), tail = rand({63}, stream);
  EXPECT_MATCH(tail, whole.slice(0, 37));
  EXPECT_MATCH(head, whole.slice(0, 0, 37));
  EXPECT_EQ(whole[0].item<double>(), 0x6627e8 * 0x1p-24);
}

TEST_P(Random, CompilesNothingForANewSeed) {
  rand({100}).eval();
  reset_stats();
  for (uint64_t seed = 0; seed < 20; ++seed) {
    manual_seed(~seed);
    rand({100}).eval();
  }
  EXPECT_EQ(stats().kernels_compiled, 0);
}

TEST_P(Random, GivesThreadsTheirOwnPartsOfAStream) {
  Generator shared(5), alone(5);
  std::vector<double> drawn[2];
  const auto draw = [&](int thread) {
    for (int i = 0; i < 200; ++i) drawn[thread].push_back(rand({}, shared, Float64).item<double>());
  };
  std::thread other(draw, 1);
  draw(0);
  other.join();
  drawn[0].insert(drawn[0].end(), drawn[1].begin(), drawn[1].end());
  EXPECT_TRUE(
      std::ranges::is_permutation(drawn[0], rand({400}, alone, Float64).to_vector<double>()));
}

}  // namespace
}  // namespace sinter::test
