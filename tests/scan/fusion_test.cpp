// What shares a scan's kernel, what is stored, and how often its steps run.
#include "scan/plain.hpp"
#include "support/cost.hpp"
#include "support/planned.hpp"
#include "support/work_meter.hpp"

namespace sinter::test {
namespace {

SINTER_BACKEND_SUITE(ScanFusion);

Tensor outputs_of(const Tensor& x, const ScanOptions& options = {}) {
  return scan({zeros_like(x.select(options.dim, 0))}, {x}, leaky_sum, options).outputs[0];
}

// Checks that what `follow` makes of the outputs has the same bits, fused or not.
template <class Follow>
Cost cost_of_following(const Tensor& x, Follow follow, const ScanOptions& options = {}) {
  const Tensor want = Tensor(follow(outputs_of(x, options).eval())).eval();
  const Tensor got = follow(outputs_of(x, options));
  const Cost cost = cost_of([&] { got.eval(); });
  EXPECT_TRUE(has_bits_of(got, want));
  return cost;
}

TEST_P(ScanFusion, TakesInWhatFeedsIt) {
  const Tensor gains = noise({50}), rows = randint(9, {30}).eval(), table = noise({9, 50});
  const auto input = [&] {
    Generator generator(7);
    return Tensor(randn({30, 50}, generator) * gains + table[rows]);
  };
  const Tensor y = outputs_of(input());
  EXPECT_EQ(cost_of([&] { y.eval(); }), (Cost{1, 1}));
  EXPECT_TRUE(has_bits_of(y, outputs_of(input().eval())));
}

TEST_P(ScanFusion, TakesInMapsAndReductionsOverTheSteps) {
  const Tensor x = noise({700, 50}), targets = noise({700, 50});
  const auto loss = [&](const Tensor& y) {
    return mean(square(y - targets) * Tensor(pow(0.99, arange(700))).unsqueeze(1), 0) + amax(y, 0);
  };
  EXPECT_EQ(cost_of_following(x, [](const Tensor& y) { return tanh(y) * 2; }), (Cost{1, 1}));
  EXPECT_EQ(cost_of_following(x, [](const Tensor& y) { return y.t().contiguous(); }), (Cost{1, 1}));
  EXPECT_LE(cost_of_following(x, loss).buffers, 2);
  const auto energy = [](const Tensor& y) { return sum(y * y, 0); };
  for (const IntList& sizes : {IntList{700, 50}, IntList{5000}, IntList{5000, 2}, IntList{6, 50}})
    EXPECT_EQ(cost_of_following(noise(sizes), energy), (Cost{1, 1})) << sizes;
  const auto both = [](const Tensor& y) { return sum(y, {0, 2}); };
  EXPECT_EQ(cost_of_following(noise({40, 30, 4}).narrow(2, 0, 3), both), (Cost{1, 1}));
}

TEST_P(ScanFusion, StoresOutputsForReadersThatCannotFollowItsSteps) {
  const Tensor x = noise({70, 50});
  const auto down = [](const Tensor& y) { return sum(y, 0); };
  EXPECT_EQ(cost_of_following(x, [](const Tensor& y) { return sum(y, 1); }), (Cost{2, 2}));
  EXPECT_EQ(cost_of_following(x, [](const Tensor& y) { return diff(y, 1, 0); }), (Cost{2, 2}));
  EXPECT_EQ(cost_of_following(x, [](const Tensor& y) { return y - mean(y, 0); }).kernels, 2);
  EXPECT_EQ(cost_of_following(x, down, {.reverse = true}), (Cost{2, 2}));
  EXPECT_EQ(cost_of_following(x, [](const Tensor& y) { return outputs_of(y); }), (Cost{2, 2}));
}

TEST_P(ScanFusion, StoresNoOutputThatNobodyReads) {
  const auto [last, outputs] = scan({noise({50})}, {noise({70, 50})}, leaky_sum);
  const Tensor total = sum(outputs[0], 0) + last[0];
  EXPECT_EQ(cost_of([&] { total.eval(); }), (Cost{1, 2}));
  EXPECT_FALSE(outputs[0].is_evaluated());
}

TEST_P(ScanFusion, AHeldStateComesWithAnyResultAndOutputsWithTheSecond) {
  const Body body = [](const Tensors& s, const Tensors& x) -> Scanned {
    return {{s[0] + x[0], s[1] * x[0]}, {s[0], s[1], x[0] * 2}};
  };
  const auto [last, outputs] = scan({noise({50}), noise({50})}, {noise({70, 50})}, body);
  const Tensor out = empty({70, 50});
  out.copy_(outputs[0]);
  EXPECT_TRUE(last[0].is_evaluated() && last[1].is_evaluated());
  EXPECT_FALSE(outputs[2].is_evaluated());
  outputs[1].eval();
  EXPECT_TRUE(outputs[2].is_evaluated());
}

TEST_P(ScanFusion, FiltersAStreamBlockByBlockInPlace) {
  const Body body = biquad(noise({5, 20}));
  const Tensor x = noise({6 * 32, 20});
  Tensors state = {zeros({20}).eval(), zeros({20}).eval()};
  const Tensor want = scan(state, {x}, body).outputs[0].eval();
  for (int64_t first = 0; first < x.size(0); first += 32) {
    if (first == 64) reset_stats();
    const Tensor block = x.narrow(0, first, 32);
    const auto [last, outputs] = scan(state, {block}, body);
    block.copy_(outputs[0]);
    state = last;
  }
  EXPECT_EQ(launches(), 4);
  EXPECT_EQ(stats().plans_made, 0);
  EXPECT_TRUE(has_bits_of(x, want));
}

TEST_P(ScanFusion, SeesWhatItReadsAsItWasAtTheCall) {
  const Tensor first = noise({50}), x = noise({9, 50}), b = noise({5});
  const Tensor want = plain_loop({first, first}, {x}, biquad(b)).outputs[0];
  const Tensor y = scan({first, first}, {x}, biquad(b)).outputs[0];
  for (const Tensor& written : {first, x, b}) written.fill_(7);
  EXPECT_TRUE(has_bits_of(y, want));
}

TEST_P(ScanFusion, ReadsExposedMemoryAtOnce) {
  std::vector<float> gain = {2};
  const Tensor shown = from_blob(gain.data(), {}, DType::Float32);
  const Body body = [&](const Tensors& s, const Tensors&) -> Scanned {
    return {{s[0] * shown}, {}};
  };
  const Tensor last = scan({ones({})}, {}, body, {.steps = 5}).state[0];
  gain[0] = 3;
  EXPECT_EQ(last.item<float>(), 32);
}

TEST_P(ScanFusion, OtherSizesNeedNoNewKernelAndFewPlans) {
  Tensor x, y;
  for (int64_t i = 0; i < 40; ++i) {
    x = noise({100 + i, 200 + 3 * i});
    if (i == 10) reset_stats();
    y = outputs_of(x).eval();
  }
  EXPECT_EQ(stats().kernels_compiled, 0);
  EXPECT_LE(stats().plans_made, 10);
  EXPECT_TRUE(has_bits_of(y, plain_loop({zeros({317})}, {x}, leaky_sum).outputs[0]));
}

TEST_P(ScanFusion, AReplayPlansOnceAndAllocatesNothingInItsSteps) {
  const Body body = [](const Tensors& s, const Tensors&) -> Scanned {
    return {{roll(s[0], 1) - mean(s[0])}, {}};
  };
  const Tensor last = scan({noise({5000})}, {}, body, {.steps = 500}).state[0];
  reset_stats();
  last.eval();
  EXPECT_LE(stats().plans_made, 1);
  EXPECT_EQ(stats().buffers_allocated, 2);
}

TEST_P(ScanFusion, ALongChainOfScansStaysWithinTheGraphsLimits) {
  const Tensor x = noise({4, 20});
  Tensors state = {zeros({20})};
  for (int i = 0; i < 300; ++i) state = scan(state, {x}, leaky_sum).state;
  EXPECT_TRUE(has_bits_of(state[0], scan({zeros({20})}, {x.repeat({300, 1})}, leaky_sum).state[0]));
}

TEST(ScanTrees, OneChannelIsAScalarLoop) {
  const Planned planned({outputs_of(noise({100}))});
  EXPECT_THAT(planned.outlines, ::testing::ElementsAre("100 steps"));
  EXPECT_THAT(planned.texts[0], ::testing::HasSubstr("next v"));
}

TEST(ScanTrees, ChannelsGoInLanes) {
  EXPECT_THAT(Planned({outputs_of(noise({100, 6, 50}))}).outlines,
              ::testing::ElementsAre("300 in vectors { 100 steps }"));
}

TEST(EarlyStop, AnyAndAllEndWhereTheyAreSettled) {
  set_backend(Backend::Interpreter);
  const ThreadLimit one(1);
  const Tensor x = zeros({2000, 1000}).eval();
  const auto work_of = [](const Tensor& question, bool answer) {
    const WorkMeter meter(1e12);
    EXPECT_EQ(question.item<bool>(), answer);
    return meter.work();
  };
  const double whole = work_of(any(x > 0), false);
  x(30, 7) = 1;
  EXPECT_LT(work_of(any(x > 0), true), whole / 10);
  EXPECT_LT(work_of(all(x.view(-1) == 0), false), whole / 10);
  EXPECT_GT(work_of(all(x < 2), true), whole / 2);
  set_backend(Backend::Auto);
}

TEST(EarlyStop, NeverHidesAFault) {
  const Tensor n = ones({1 << 20}, DType::Int32).eval();
  n[-1] = 0;
  EXPECT_ERROR(any(floor_divide(5, n) > 0).eval(), ValueError, "division by zero");
}

}  // namespace
}  // namespace sinter::test
