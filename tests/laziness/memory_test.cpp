// Pending results let go of memory, and writes copy little.
#include "laziness/measure.hpp"

namespace sinter::test {
namespace {

using Memory = Counted;

// The budget, and what may be allocated before it is looked at again.
constexpr int64_t kMostKeptAlive = (64 + 32) << 20;

TEST_F(Memory, SmallResultsOfEveryKindLetGoOfLargeInputs) {
  const Tensor base = data({1024, 1024}), index = tensor({3, 5});
  const std::function<Tensor(const Tensor&)> kinds[] = {
      [](const Tensor& frame) { return frame[0][0].clone(); },
      [](const Tensor& frame) { return Tensor(frame[0] * 2 + frame[1]); },
      [](const Tensor& frame) { return cat({frame[0], frame[1]}); },
      [](const Tensor& frame) { return cumsum(frame[0], 0); },
      [](const Tensor& frame) { return Tensor(amax(frame[0]) + 1); },
      [](const Tensor& frame) { return Tensor(frame > 0.5); },
      [&](const Tensor& frame) { return index_select(frame, 0, index); }};
  for (const auto& summarize : kinds) {
    std::vector<Tensor> kept;
    const int64_t peak = peak_bytes_of([&] {
      for (int i = 0; i < 50; ++i) kept.push_back(summarize((base + i).eval()));
    });
    EXPECT_LE(peak, kMostKeptAlive + 50 * kept[0].numel() * element_size(kept[0].dtype()));
    EXPECT_TRUE(equal(kept[7], summarize((base + 7).eval())));
  }
}

TEST_F(Memory, AHistoryOfLossesLetsGoOfSmallInputs) {
  const Tensor target = zeros({7000}).eval();
  std::vector<Tensor> losses;
  EXPECT_LE(peak_bytes_of([&] {
              for (int step = 0; step < 6000; ++step)
                losses.push_back(amax((target + step).eval() - target));
            }),
            kMostKeptAlive);
  EXPECT_EQ(losses[1234].item<int>(), 1234);
}

TEST_F(Memory, AResultStaysPendingWhileItsInputIsHeld) {
  const Tensor base = data({1024, 1024}), pending = amax(base);
  for (int i = 0; i < 50; ++i) (base + i).eval();
  EXPECT_FALSE(pending.is_evaluated());
}

TEST_F(Memory, AWriteEvaluatesASmallReaderAndCopiesNoTable) {
  const Tensor table = zeros({20'000, 64}).eval(), rows = arange(32).eval();
  EXPECT_LT(bytes_allocated_by([&] {
              for (int step = 0; step < 20; ++step) {
                const Tensor picked = index_select(table, 0, rows), rest = 1 - picked;
                table.index_add_(0, rows, rest * 0.5);
                ASSERT_EQ(rest[3][3].item<float>(), std::ldexp(1.0F, -step));
              }
            }),
            4 * table.numel());
}

TEST_F(Memory, AWriteCopiesOnlyTheOperandsThatOverlap) {
  constexpr int64_t kSide = 200;
  const Tensor d = data({kSide, kSide});
  Tensor expected = d.clone().eval();
  for (int64_t k = 0; k < 5; ++k) {
    expected = minimum(expected, expected.narrow(1, k, 1) + expected[k]).eval();
    EXPECT_LT(bytes_allocated_by([&] { d.copy_(minimum(d, d.narrow(1, k, 1) + d[k])); }),
              d.numel());
  }
  EXPECT_TRUE(equal(d, expected));
}

}  // namespace
}  // namespace sinter::test
