// argmax and its kin on rows that are long enough to be cut into blocks.
#include "support/cost.hpp"
#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using ::testing::ElementsAre;

SINTER_BACKEND_SUITE(LongRows);

// A prime, so that the blocks overlap.
constexpr int64_t kLength = 4099;

TEST_P(LongRows, GiveTheFirstExtremeWhereverItIs) {
  // Row i is 0 up to element i, and 1 from there on.
  const Tensor places = arange(kLength), steps = places >= places.unsqueeze(1);
  const Tensor x = steps.to(DType::Int8).eval();
  EXPECT_MATCH(argmax(x, 1), places);
  EXPECT_MATCH(argmin(-x.t().unsqueeze(0), 1, true), places.view({1, 1, kLength}));
  EXPECT_MATCH(max(steps.eval(), -1).indices, places);
}

TEST_P(LongRows, LetTheFirstNaNWinAndTakeZerosAsEqual) {
  const Tensor x = full({40, kLength}, -1).eval();
  x(0, 5) = kInf, x(0, 3000) = kNaN, x(0, 4000) = kNaN;
  x(1, 700) = -0.0, x(1, 2000) = 0.0;
  const auto [values, indices] = max(x, 1);
  EXPECT_THAT(indices.slice(0, 0, 3).to_vector<int>(), ElementsAre(3000, 700, 0));
  EXPECT_MATCH(values, amax(x, 1));
  EXPECT_EQ(argmin(x).item<int>(), 3000);
}

TEST_P(LongRows, CountInRowMajorOrderWhateverTheStrides) {
  for (const IntList& sizes : {IntList{400, 401}, {20, 9001}, {9001, 20}}) {
    const Tensor x = zeros(sizes).eval().t();
    x(18, 3) = 1, x(17, 19) = 1;
    EXPECT_EQ(argmax(x).item<int64_t>(), 17 * sizes[0] + 19);
    EXPECT_THAT(argmax(x, {}, true).sizes(), ElementsAre(1, 1));
  }
}

TEST_P(LongRows, TakeOneKernelAsShortOnesDo) {
  for (const int64_t length : {int64_t{100}, kLength}) {
    const Tensor x = rand({64, length}).eval();
    EXPECT_EQ(cost_of([&] { argmax(x * x, 1).eval(); }), (Cost{1, 1}));
  }
}

TEST_P(LongRows, CanBeSearchedInTheBodyOfAScan) {
  const Tensor x = rand({3, 140'000}).eval(), outside = x[0] * 2;
  const Scanned found = scan({}, {x}, [&](const auto&, const auto& items) -> Scanned {
    return {{}, {argmax(items[0]) + argmin(outside)}};
  });
  EXPECT_MATCH(found.outputs[0], argmax(x, 1) + argmin(x[0]));
}

TEST_P(LongRows, OfAllPairsAreNeverStored) {
  const Tensor a = rand({100, 1, 3}).eval(), b = rand({kLength, 3}).eval();
  EXPECT_EQ(cost_of([&] { argmin(sum(square(a - b), -1), 1).eval(); }), (Cost{1, 1}));
}

}  // namespace
}  // namespace sinter::test
