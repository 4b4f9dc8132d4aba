// Schedules that few random programs reach give the bits of plain loops, op by op.
#include <functional>

#include "differential/elements.hpp"
#include "support/backends.hpp"
#include "support/plain_sum.hpp"

namespace sinter::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kStaged = "in transposed tiles";

// What a formula is written with: fused, or evaluated at once and summed by plain loops.
struct Way {
  bool fused;

  Tensor operator()(const Tensor& t) const { return fused ? t : t.eval(); }
  Tensor sum(const Tensor& t, const IntList& dims) const {
    return fused ? sinter::sum(t, dims, true) : plain_sum(t, dims);
  }
  Tensor softmax(const Tensor& x) const {
    const Tensor e = (*this)(exp(x - (*this)(amax(x, -1, true))));
    return (*this)(e / sum(e, -1));
  }
  Tensor distances(const Tensor& x, const Tensor& y) const {
    return sum((*this)(square(x.unsqueeze(-2) - y.unsqueeze(-3))), -1).squeeze(-1);
  }
};

Tensor sample(const IntList& sizes, DType dtype = DType::Float32) {
  return (randn(sizes) * 3).to(dtype).eval();
}

testing::AssertionResult agrees(const std::function<Tensor(Way)>& formula) {
  const Tensor fused = formula({true}).eval();
  const Backend tested = backend();
  set_backend(Backend::Interpreter);
  const Tensor plain = formula({false}).eval();
  set_backend(tested);
  if (elements_of(fused) == elements_of(plain)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << explain(formula({true}));
}

#define ASSERT_AGREES(...) ASSERT_TRUE(agrees([&](Way way) -> Tensor { return __VA_ARGS__; }))

// For ops whose bits in one row do not depend on the other rows. So few are never turned.
Tensor by_few_rows(Way way, const Tensor& x, const std::function<Tensor(const Tensor&)>& op) {
  if (way.fused) return op(x);
  std::vector<Tensor> parts;
  for (int64_t row = 0; row < x.size(0); row += 30)
    parts.push_back(op(x.slice(0, row, row + 30)).eval());
  return cat(parts);
}

SINTER_BACKEND_SUITE(Schedules);

TEST_P(Schedules, ShortRowsAreSummedInTheOrderOfLanes) {
  for (int64_t length = 9; length <= 70; ++length) {
    const Tensor x = sample({77, length}), y = sample({35, length});
    ASSERT_AGREES(way.sum(x, 1));
    ASSERT_AGREES(by_few_rows(way, x, [](const Tensor& rows) { return prod(rows, 1); }));
    ASSERT_AGREES(way.distances(x, y));
    EXPECT_EQ(explain(Way{true}.distances(x, y)).find(kStaged) != std::string::npos, length <= 64)
        << length;
  }
}

TEST_P(Schedules, RowProgramsAgreeOverTilesThreadsAndDTypes) {
  for (const DType dtype : {DType::Float32, DType::Float64, DType::BFloat16})
    for (const int64_t rows : {32, 1000, 40'001}) {
      const Tensor x = sample({rows, 13}, dtype), weights = sample({13}, dtype);
      EXPECT_THAT(explain(softmax(x, 1)), HasSubstr(kStaged));
      ASSERT_AGREES(
          by_few_rows(way, x, [&](const Tensor& r) -> Tensor { return softmax(r, 1) * weights; }));
      ASSERT_AGREES(by_few_rows(way, x, [](const Tensor& r) { return argmax(r, 1); }));
      ASSERT_AGREES(by_few_rows(way, x, [](const Tensor& r) { return cumsum(r, 1); }));
    }
}

TEST_P(Schedules, RowsMayHaveGapsAndBatches) {
  const Tensor x = sample({3, 120, 40}).narrow(1, 5, 100).narrow(2, 1, 20);
  const Tensor labels = randint(20, {3, 100, 1}).eval();
  ASSERT_AGREES(way.softmax(x));
  ASSERT_AGREES(way.distances(x, x));
  ASSERT_AGREES(way.sum(way(gather(way.softmax(x), 2, labels)), {}));
  ASSERT_AGREES(way.sum(way(way.softmax(x) * x), {}));
  ASSERT_AGREES(way.sum(way(pad(x, {1, 2})), 2));
  ASSERT_AGREES(way.sum(way(flip(x, {1, 2})), 2));
  ASSERT_AGREES(way.sum(x[0].flatten().unfold(0, 12, 2), 1));
}

TEST_P(Schedules, AllPairsAgreeWhicheverSideIsLong) {
  for (const int64_t width : {3, 12})
    for (const auto& [many, few] : {std::pair{3000, 17}, {60, 700}, {50, 12'000}}) {
      const Tensor x = sample({many, width}), y = sample({few, width});
      ASSERT_AGREES(sqrt(way.distances(x, y)));
      ASSERT_AGREES(way.sum(way(sqrt(way.distances(x, y))), 1));
      ASSERT_AGREES(argmin(way.distances(x, y), 1));
    }
}

TEST_P(Schedules, InterleavedChannelsAgreeWithAndWithoutGaps) {
  for (const int64_t channels : {5, 8}) {
    const Tensor x = sample({1001, 8}).narrow(1, 0, channels), bias = sample({channels});
    ASSERT_AGREES(by_few_rows(way, x, [&](const Tensor& r) -> Tensor { return relu(r + bias); }));
  }
}

TEST_P(Schedules, PlanesOfCoordinatesAreUnrolledToSpareKernels) {
  const Tensor x = sample({3, 300});
  const auto forces = [&](Way way) {
    const Tensor d = way(x.unsqueeze(1) - x.unsqueeze(2));
    return way.sum(way(d * pow(way.sum(way(d * d), 0) + 1, -1.5)), 2);
  };
  EXPECT_THAT(explain(forces({true})), HasSubstr("kernel 1 of 1"));
  ASSERT_TRUE(agrees(forces));
}

TEST_P(Schedules, OutputsOfAnySizeAgreeWhenTheyShareAKernel) {
  for (const IntList& sizes : {IntList{2, 2}, {700, 3}, {300, 12}, {9, 700}, {900, 1000}})
    for (const IntList& dims : {IntList{0}, IntList{1}, IntList{}}) {
      const Tensor x = sample(sizes);
      const auto all = [&](Way way) {
        const Tensor shares = way.softmax(x), total = way.sum(way(shares * x), dims);
        const Tensor d = way(x - total), spread = way(sqrt(way.sum(way(d * d), dims)));
        const std::vector<Tensor> results = {shares, total, spread, d / spread, x * 2};
        eval(results);
        std::vector<Tensor> flat;
        flat.reserve(results.size());
        for (const Tensor& result : results) flat.push_back(result.flatten());
        return cat(flat);
      };
      ASSERT_TRUE(agrees(all)) << sizes << dims;
    }
}

TEST_P(Schedules, AWriteToShortRowsTouchesOnlyThem) {
  const Tensor original = sample({500, 16});
  ASSERT_TRUE(agrees([&](Way way) {
    const Tensor x = original.clone().eval(), rows = x.narrow(1, 2, 11);
    rows.copy_(way.softmax(rows));
    return x;
  }));
}

TEST_P(Schedules, AFaultLeavesShortRowsUnwritten) {
  const Tensor x = randint(100, {500, 11}).eval(), out = zeros({500, 11}, DType::Int64).eval();
  x[499].zero_();
  EXPECT_ERROR(out.copy_(floor_divide(x, sum(x, 1, true))), ValueError, "division by zero");
  EXPECT_EQ(count_nonzero(out).item<int64_t>(), 0);
}

TEST_P(Schedules, AReductionMayLeaveWithTheChunksOfAnother) {
  const Tensor b = noise({16, 3, 18}, {1, 16, 48}, DType::Float32, 918);
  ASSERT_TRUE(agrees([&](Way way) {
    manual_seed(2);
    const Tensor ratios = way(randint(66, {2, 3, 18}).unsqueeze(1) / b);
    return var(way(ratios + way.sum(ratios, -1)), {0, 1, 2, 3}, 1, true);
  }));
}

TEST_P(Schedules, LongRowsStayInPlace) {
  EXPECT_THAT(explain(softmax(sample({100, 1000}), 1)), Not(HasSubstr(kStaged)));
}

}  // namespace
}  // namespace sinter::test
