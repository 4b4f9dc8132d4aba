// How many kernels and buffers each pattern takes, and that fusing it changes no bit.
#include <functional>

#include "support/backends.hpp"
#include "support/cost.hpp"

namespace sinter {
namespace {

using test::Cost;
using test::cost_of;

constexpr Cost kFused{1, 1};

// A formula passes its intermediate results through `step`, which may evaluate them.
using Step = Tensor (*)(const Tensor&);
using Formula = std::function<Tensor(Step)>;

Cost cost_of_formula(const Formula& formula) {
  Tensor fused;
  const Cost cost = cost_of([&] { fused = formula([](const Tensor& t) { return t; }).eval(); });
  const Backend tested = backend();
  set_backend(Backend::Interpreter);
  EXPECT_TRUE(equal(fused, formula([](const Tensor& t) { return t.eval(); })));
  set_backend(tested);
  return cost;
}

#define EXPECT_COST(cost, ...)                                                                  \
  EXPECT_EQ(cost_of_formula([&]([[maybe_unused]] Step step) -> Tensor { return __VA_ARGS__; }), \
            cost)

Tensor sample(const IntList& sizes) { return randn(sizes).eval(); }
Tensor indices(int64_t below, const IntList& sizes) { return randint(below, sizes).eval(); }

SINTER_BACKEND_SUITE(Patterns);

TEST_P(Patterns, ANormOverSquareImagesIsOneKernel) {
  const Tensor x = sample({20, 20, 20, 20});
  for (const IntList& dims : {IntList{0, 2, 3}, IntList{2, 3}, IntList{1, 2, 3}}) {
    const auto norm = [&](Step step) -> Tensor {
      const Tensor d = step(x - mean(x, dims, true));
      return d * rsqrt(mean(d * d, dims, true));
    };
    EXPECT_EQ(cost_of_formula(norm), kFused);
  }
}

TEST_P(Patterns, AReductionFusesWithWhatFeedsIt) {
  const Tensor a = sample({67, 131}), b = sample({67, 131}), cube = sample({5, 7, 37});
  EXPECT_COST(kFused, sum(step(a * b), 1));
  EXPECT_COST(kFused, sum(step(a * b), 0));
  EXPECT_COST(kFused, mean(step(square(a - b))));
  EXPECT_COST(kFused, amax(step(abs(cube)), {0, 2}));
  EXPECT_COST(kFused, sum(step(cube + 1), 1, true));
  EXPECT_COST(kFused, any(step(a > b), 1));
  EXPECT_COST(kFused, count_nonzero(step(a > b)));
  EXPECT_COST(kFused, dot(step(a[0] + 1), b[1]));
  EXPECT_COST(kFused, norm(step(a - b), 2, 1));
  EXPECT_COST(kFused, cumsum(step(a * b), 1));
}

TEST_P(Patterns, SiblingReductionsShareAPass) {
  const Tensor x = sample({67, 131});
  for (const IntList& dims : {IntList{0}, IntList{1}, IntList{}}) {
    EXPECT_EQ(cost_of([&] { eval(sum(x, dims), amax(x, dims), mean(x * x, dims)); }), (Cost{1, 3}))
        << dims;
    EXPECT_COST(kFused, step(amax(x, dims)) - step(amin(x, dims)));
  }
}

TEST_P(Patterns, AWrittenOutSoftmaxIsOneKernel) {
  const Tensor x = sample({67, 131});
  const Formula formula = [&](Step step) -> Tensor {
    const Tensor e = step(exp(x - step(amax(x, -1, true))));
    return e / step(sum(e, -1, true));
  };
  EXPECT_EQ(cost_of_formula(formula), kFused);
}

TEST_P(Patterns, AWrittenOutLayerNormIsOneKernel) {
  const Tensor x = sample({3, 23, 131}), weight = sample({131}), bias = sample({131});
  const Formula formula = [&](Step step) -> Tensor {
    const Tensor d = step(x - step(mean(x, -1, true)));
    return d * step(rsqrt(step(mean(d * d, -1, true)) + 1e-5)) * weight + bias;
  };
  EXPECT_EQ(cost_of_formula(formula), kFused);
}

TEST_P(Patterns, NamedRowProgramsAreOneKernel) {
  const Tensor x = sample({67, 131}), half = x.to(DType::BFloat16).eval();
  EXPECT_COST(kFused, step(softmax(step(x * 2), 1)) + 1);
  EXPECT_COST(kFused, softmax(half, 1));
  EXPECT_COST(kFused, softmax(x, 0));
  EXPECT_COST(kFused, log_softmax(x, 1));
  EXPECT_COST(kFused, logsumexp(x, 1));
  EXPECT_COST(kFused, var(step(x + 1), 1));
  EXPECT_COST(kFused, argmax(step(x + 1), 1));
  EXPECT_COST(kFused, x / step(norm(x, 2, 1, true)));
  const auto both = [&] {
    const auto [values, places] = max(x, 1);
    eval(values, places);
  };
  EXPECT_EQ(cost_of(both), (Cost{1, 2}));
}

TEST_P(Patterns, NestedReductionsNeverStoreTheBroadcast) {
  const Tensor p = sample({301, 3}), q = sample({203, 3});
  const auto squared = [&](Step step) { return step(sum(step(square(p.unsqueeze(1) - q)), -1)); };
  EXPECT_COST(kFused, amin(squared(step), 1));
  EXPECT_COST(kFused, amin(squared(step), 0));
  EXPECT_COST(kFused, argmin(squared(step), 1));
  EXPECT_COST(kFused, sum(step(sqrt(squared(step))), 1));
  EXPECT_COST(kFused, sum(step(sqrt(squared(step))), 0));
  EXPECT_COST(kFused, logsumexp(step(-squared(step)), 1));
  EXPECT_COST(kFused, sum(step(sqrt(squared(step)))));
}

TEST_P(Patterns, JoinsFuseWithTheirNeighbours) {
  const Tensor a = sample({67, 131}), b = sample({67, 131});
  EXPECT_COST(kFused, step(cat({step(a + 1), step(b * 2)}, 0)) * 3);
  EXPECT_COST(kFused, step(cat({step(a + 1), b, step(a * b)}, 1)) * 3);
  EXPECT_COST(kFused, step(stack({step(a + b), step(a - b)}, 0)) * 3);
  EXPECT_COST(kFused, step(stack({step(a + b), step(a - b), a}, -1)) * 3);
  EXPECT_COST(kFused, sum(step(cat({a, step(b * 2)}, 0)), 1));
}

TEST_P(Patterns, WhatWouldSlowItsReadersLoopsIsStored) {
  constexpr Cost kTwoKernels{2, 2};
  const Tensor a = sample({67, 131}), rows = sample({1000, 16, 9});
  const Tensor square = sample({300, 300}), thin = sample({9000, 5}), columns = indices(16, {16});
  // Each term would test which part it is in.
  EXPECT_COST(kTwoKernels, sum(step(cat({a, step(a * 2)}, 1)), 1));
  EXPECT_COST(kTwoKernels, sum(step(pad(a, {40, 40}, PadMode::Replicate)).unfold(1, 81, 1), -1));
  // Each short row would be summed alone.
  EXPECT_COST(kTwoKernels, index_select(step(sum(rows, -1)), 1, columns));
  // The costly terms would fill 5 lanes.
  EXPECT_COST(kTwoKernels, sum(step(sin(thin)), 0));
  // Each pass would gather.
  EXPECT_COST(kTwoKernels, softmax(step(square.t().contiguous()), 1));
}

TEST_P(Patterns, RearrangementsFuseWithTheirNeighbours) {
  const Tensor x = sample({67, 131});
  EXPECT_COST(kFused, step(pad(step(x * 2), {1, 2, 3, 4}, 7)) + 1);
  EXPECT_COST(kFused, step(pad(x, {2, 2, 1, 1}, PadMode::Reflect)) + 1);
  EXPECT_COST(kFused, step(pad(x, {2, 2, 1, 1}, PadMode::Replicate)) + 1);
  EXPECT_COST(kFused, step(flip(step(x * 2), {0, 1})) + x);
  EXPECT_COST(kFused, step(roll(step(x * 2), 5, 1)) + x);
  EXPECT_COST(kFused, step(roll(x, 1, 0)) + step(roll(x, -1, 0)) + step(roll(x, 1, 1)) - 3 * x);
  EXPECT_COST(kFused, step(tril(step(x * 2), 1)) + 1);
  EXPECT_COST(kFused, step(diff(x)) * 2);
  EXPECT_COST(kFused, repeat(step(x * 2), {2, 3}));
}

TEST_P(Patterns, LookupsFuseWithTheirNeighbours) {
  const Tensor x = sample({67, 131});
  const Tensor rows = indices(66, {40}), columns = indices(131, {40}), each = indices(131, {67, 1});
  EXPECT_COST(kFused, step(index_select(x, 0, step(rows + 1))) * 2);
  EXPECT_COST(kFused, step(index_select(step(x + 1), 1, columns)) * 2);
  EXPECT_COST(kFused, step(gather(step(x + 1), 1, each)) - x);
  EXPECT_COST(kFused, step(x.index({step(rows + 1), columns})) * 2);
  EXPECT_COST(kFused, step(take(x, step(rows * 131 + columns))) * 2);
  EXPECT_COST(kFused, sum(step(index_select(x, 0, rows)), 0));
}

TEST_P(Patterns, AnOpOnBorrowedMemoryIsStillOneKernel) {
  std::vector<float> memory = sample({67, 131}).to_vector<float>();
  const Tensor x = from_blob(memory.data(), {67, 131});
  EXPECT_EQ(cost_of([&] { sum(x * x, 1); }), kFused);
  EXPECT_EQ(cost_of([&] { softmax(x * 2, 1); }), kFused);
  EXPECT_EQ(cost_of([&] { cat({x + 1, x * 2}, 1); }), kFused);
  EXPECT_EQ(cost_of([&] { pad(x / 255, {1, 1, 1, 1}); }), kFused);

  const Tensor before = argmax(x);
  const int64_t expected = argmax(x.clone()).item<int64_t>();
  memory[(expected + 1) % memory.size()] = 100;
  EXPECT_EQ(before.item<int64_t>(), expected);
}

TEST_P(Patterns, AReproducibleProductStoresOnlyItsResult) {
  const Tensor a = sample({37, 67}), b = sample({67, 41});
  EXPECT_COST(kFused, relu(step(matmul(a, b, MatmulMode::Reproducible))));
  EXPECT_COST(kFused, matmul(a, a.t(), MatmulMode::Reproducible));
}

TEST_P(Patterns, AProductReadsTransposedAndSlicedFactorsInPlace) {
  const Tensor a = sample({4, 37, 67}), b = sample({67, 41});
  const auto mode = MatmulMode::Reproducible;
  EXPECT_COST(kFused, matmul(a, b, mode));
  EXPECT_COST(kFused, matmul(b.t(), a.transpose(1, 2), mode));
  EXPECT_COST(kFused, matmul(a.slice(1, 0, 30, 2), b.slice(1, 3, 20), mode));
  EXPECT_COST(kFused, matmul(a[0], b.select(1, 5), mode));
}

}  // namespace
}  // namespace sinter
