// Small statements in loops. From the second round on, a write finds its kernel by the shortcut,
// also if its source has temporaries such as a reduction.
#include <thread>

#include "graph/helpers.hpp"

namespace sinter::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

SINTER_BACKEND_SUITE(Temporaries);

constexpr int kRounds = 4;

// Whole numbers, on which every order of addition gives the same.
double plain_dot(const std::vector<double>& m, int64_t size, int64_t i, int64_t j, int64_t count) {
  double total = 0;
  for (int64_t k = 0; k < count; ++k) total += m[i * size + k] * m[k * size + j];
  return total;
}

TEST_P(Temporaries, AnElementTakesADotOfItsOwnMatrix) {
  constexpr int64_t kSize = 9, kTerms = 3;
  const Tensor m = sample({kSize, kSize}, DType::Float64);
  std::vector<double> wanted = m.to_vector<double>();
  for (int64_t i = 0; i < kSize; ++i)
    for (int64_t j = 2; j < kSize; ++j) {
      const Cost cost =
          cost_of([&] { m[i][j] -= dot(m[i].slice(0, 0, kTerms), m.t()[j].slice(0, 0, kTerms)); });
      if (j >= kTerms && i >= kTerms) {
        EXPECT_EQ(cost, (Cost{1, 0}));
      }
      wanted[i * kSize + j] -= plain_dot(wanted, kSize, i, j, kTerms);
    }
  EXPECT_EQ(m.to_vector<double>(), wanted);
}

TEST_P(Temporaries, ThatReadTheDestinationSeeItAsItWas) {
  const Tensor other = tensor({1.f, 1.f, 1.f}), x = tensor({1.f, 2.f, 3.f});
  for (int round = 0; round < kRounds; ++round) x += sum(other * 2);
  for (int round = 0; round < kRounds; ++round) x += sum(x * 2);
  EXPECT_THAT(floats(x), ElementsAre(62425, 62426, 62427));
}

TEST_P(Temporaries, TakeEachRoundsNumbers) {
  const Tensor x = zeros({2}).eval(), a = tensor({1.f, 2.f, 3.f});
  for (int round = 0; round < kRounds; ++round) x += sum(a * round) * (round % 2 ? round : 10);
  EXPECT_THAT(floats(x), Each(6 + 120 + 54));
}

TEST_P(Temporaries, DifferByTheirKindAndTheirView) {
  const Tensor a = tensor({1.f, 2.f, 3.f, 4.f}).view({2, 2}), x = zeros({2}).eval();
  const auto written = [&](const auto& make) { return floats(x.copy_(make())); };
  for (int round = 0; round < kRounds; ++round) {
    EXPECT_THAT(written([&] { return sum(a, 0); }), ElementsAre(4, 6));
    EXPECT_THAT(written([&] { return sum(a, 1); }), ElementsAre(3, 7));
    EXPECT_THAT(written([&] { return amax(a, 1); }), ElementsAre(2, 4));
    for (const int64_t row : {0, 1})
      EXPECT_THAT(written([&] { return sum(a, 1)[row]; }), Each(3 + 4 * row));
  }
}

TEST_P(Temporaries, ThatSomethingElseHoldsKeepTheirValues) {
  const Tensor x = tensor({1.f, 2.f});
  for (int round = 0; round < 3 * kRounds; ++round) {
    x.copy_(tensor({1.f, 2.f}));
    Tensor total = sum(x * 1);
    Tensor view = total.view({1}), reader = total + 1;
    if (round % 3 != 1) view = {};
    if (round % 3 != 2) reader = {};
    x[0] -= std::move(total);
    EXPECT_THAT(floats(x), ElementsAre(-2, 2));
    if (view.defined()) {
      EXPECT_THAT(floats(view), ElementsAre(3));
    }
    if (reader.defined()) {
      EXPECT_THAT(floats(reader), ElementsAre(4));
    }
  }
}

TEST_P(Temporaries, LeaveEarlierReadersOfTheDestinationAsTheyWere) {
  const Tensor x = tensor({1.f, 2.f}), a = tensor({3.f, 4.f});
  for (int round = 0; round < kRounds; ++round) x[0] += dot(a, a);
  const Tensor before = x * 1;
  x[0] += dot(a, a);
  EXPECT_THAT(floats(before), ElementsAre(101, 2));
  EXPECT_THAT(floats(x), ElementsAre(126, 2));
}

TEST_P(Temporaries, WithAFaultThrowAndWriteNothing) {
  const Tensor x = tensor({0, 0}), a = tensor({6, 8}), good = tensor({2, 2}), bad = tensor({2, 0});
  const auto update = [&](const Tensor& by) { x[0] += sum(floor_divide(a, by)); };
  for (int round = 0; round < kRounds; ++round) update(good);
  EXPECT_THROW(update(bad), Error);
  EXPECT_THAT(x.to_vector<int64_t>(), ElementsAre(7 * kRounds, 0));
}

TEST_P(Temporaries, ReadWhatAnotherThreadReadsToo) {
  constexpr int kTimes = 2000;
  const Tensor a = tensor({1.f, 2.f, 3.f}), totals = zeros({3}).eval();
  {
    std::vector<std::jthread> threads;
    for (int64_t i = 0; i < totals.numel(); ++i)
      threads.emplace_back([&, i] {
        for (int round = 0; round < kTimes; ++round) totals[i] += dot(a, a);
      });
  }
  EXPECT_THAT(floats(totals), Each(14 * kTimes));
}

// Sizes that do not come again take the same statement to the planner with no walk.
TEST_P(Temporaries, ComeInEverNewSizesAndStrides) {
  constexpr int64_t kSize = 150;
  const Tensor m = sample({kSize, kSize}, DType::Float64);
  std::vector<double> wanted = m.to_vector<double>();
  const Tensor before = m.clone().eval();
  const std::vector<double> old = wanted;
  for (int64_t n = 1; n < kSize; ++n) {
    const Tensor row = before[n].slice(0, 0, n), column = before.t()[n].slice(0, 0, n);
    m[n][n] -= dot(row, n % 5 == 0 ? row : column);
    if (n % 5 != 0) wanted[n * kSize + n] -= plain_dot(old, kSize, n, n, n);
    for (int64_t k = 0; k < n && n % 5 == 0; ++k)
      wanted[n * kSize + n] -= old[n * kSize + k] * old[n * kSize + k];
    const Tensor target = (n % 2 ? m : Tensor(m.t()))[n].slice(0, 0, n);
    target += (n % 7 == 0 ? row[0] : row) * n;
    for (int64_t k = 0; k < n; ++k)
      wanted[n % 2 ? n * kSize + k : k * kSize + n] +=
          old[n * kSize + (n % 7 == 0 ? 0 : k)] * static_cast<double>(n);
  }
  EXPECT_EQ(m.to_vector<double>(), wanted);
}

TEST_P(Temporaries, InNewSizesAreStillCheckedAndKeptFromOverlaps) {
  const Tensor x = arange(300).eval(), out = empty({300}, DType::Int64);
  for (int64_t n = 100; n < 200; ++n) out.slice(0, 0, n).copy_(x.slice(0, 0, n) * 2);
  EXPECT_ERROR(out.slice(0, 0, 250).copy_(x.slice(0, 0, 251) * 2), ShapeError, "do not broadcast");
  EXPECT_ERROR(out[0].expand({252}).copy_(x.slice(0, 0, 252) * 2), ValueError, "share memory");
  for (int64_t n = 100; n < 200; ++n) out.slice(0, 0, n).copy_(out.slice(0, 0, n) * 1);
  out.slice(0, 1, 254).copy_(x.slice(0, 0, 253) * 2);
  out.slice(0, 1, 255).copy_(out.slice(0, 0, 254) * 2);
  EXPECT_EQ(out[254].item<int64_t>(), 4 * 252);
  x.fill_(1);
  x.slice(0, 0, 255).copy_(x[0] * 2);
  EXPECT_THAT(x.slice(0, 0, 255).to_vector<int64_t>(), Each(2));
}

TEST(RecentViews, AreToldApartByAllThatShapesThem) {
  const Tensor x = sample({6, 6, 6});
  for (int round = 0; round < 2; ++round)
    for (const Tensor& base : {x, Tensor(x.permute({2, 0, 1}))})
      for (int64_t dim = 0; dim < 3; ++dim)
        for (int64_t n = 1; n < 3; ++n) {
          IntList sizes = base.sizes(), strides = base.strides();
          EXPECT_EQ(base.select(dim, n).storage_offset(), n * strides[dim]);
          EXPECT_EQ(base.select(dim, n).stride(1), strides[dim == 2 ? 1 : 2]);
          EXPECT_EQ(base.transpose(dim, n).stride(n), strides[dim]);
          sizes[dim] = 2;
          strides[dim] *= n;
          const Tensor slice = base.slice(dim, n, 3 * n, n);
          EXPECT_EQ(slice.sizes(), sizes);
          EXPECT_EQ(slice.strides(), strides);
          EXPECT_EQ(slice.storage_offset(), strides[dim]);
        }
}

}  // namespace
}  // namespace sinter::test
