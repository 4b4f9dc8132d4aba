// Planning is cheap, and rare.
#include <pthread.h>

#include <thread>

#include "laziness/measure.hpp"

namespace sinter::test {
namespace {

using Planning = Counted;

// Plans are kept for each thread, so a new one has none.
uint64_t first_plans_of(const std::function<void()>& program) {
  return plans_of([&] { std::thread(program).join(); });
}

TEST_F(Planning, APlanServesARangeOfSizes) {
  const Tensor x = ones({4000}).eval(), out = data({4000});
  EXPECT_LE(first_plans_of([&] {
              for (int64_t n = 2; n < 4000; ++n) {
                const Tensor part = x.narrow(0, 0, n);
                ASSERT_EQ(dot(part, part).item<float>(), n);
                out.narrow(0, 0, n) = part * n;
                ASSERT_EQ(out.data<float>()[n - 1], n);
              }
            }),
            60);
}

TEST_F(Planning, SoDoesThatOfSeveralKernels) {
  const Tensor all = data({1024, 16});
  const auto request = [&](int64_t length, const Step& step) {
    const Tensor x = all.narrow(0, 0, length), centred = step(x - step(mean(x, -1, true)));
    return (step(roll(centred, 1, 0)) * step(softmax(step(sum(x, 1, true)), 0))).eval();
  };
  std::vector<Tensor> results;
  EXPECT_LE(first_plans_of([&] {
              for (int64_t n = 1; n <= 1024; ++n) results.push_back(request(n, std::identity()));
            }),
            50);
  for (int64_t n = 1; n <= 1024; n += 13)
    ASSERT_TRUE(equal(results[n - 1], request(n, [](const Tensor& t) { return t.eval(); }))) << n;
}

TEST_F(Planning, AMovingWindowOfAPendingTensorNeedsNoNewPlan) {
  const Tensor x = arange(5000).eval();
  EXPECT_LE(first_plans_of([&] {
              for (int64_t i = 0; i < 4000; ++i)
                ASSERT_EQ(sum(Tensor(x * 2).narrow(0, i, 3)).item<int64_t>(), 6 * i + 6);
            }),
            10);
}

TEST_F(Planning, SmallWorkThatComesOnceIsNotPlannedWhole) {
  const Tensor start = data(IntList::filled(8, 2));
  const auto circuit = [&] {
    Tensor state = start;
    for (unsigned i = 0; i < 300; ++i) {
      const int qubit = static_cast<int>((i * 2654435761u >> 13) % 8);
      const Tensor a = state.select(qubit, 0), b = state.select(qubit, 1);
      state = stack({(a + b) * 0.7, (a - b) * 0.7}, qubit);
    }
    state.eval();
  };
  // Single nodes come again, so they share their plans.
  EXPECT_LE(first_plans_of(circuit), 8 * 6);
}

TEST_F(Planning, SmallWorkThatComesAgainIsFusedInTheEnd) {
  const Tensor x = data({64});
  const auto chain = [&] {
    Tensor y = x;
    for (int i = 0; i < 60; ++i) y = abs(y - 0.5) * 1.5 + 0.1;
    reset_stats();
    y.eval();
  };
  for (int run = 0; run < 200; ++run) chain();
  EXPECT_EQ(launches(), 1);
}

TEST_F(Planning, RepeatedReshapesTakeLinearWork) {
  const Tensor start = arange(52).eval();
  Tensor deck = start;
  // Eight perfect shuffles put a deck back in order.
  EXPECT_LE(work_of([&] {
              for (int i = 0; i < 400; ++i) deck = deck.view({2, 26}).t().reshape(-1);
              deck.eval();
            }),
            400 * 1000);
  EXPECT_TRUE(equal(deck, start));
}

TEST(PlanningOnTheJit, ALoopOverSeveralStatesSettlesIntoAFewKernels) {
  if (!jit_available()) GTEST_SKIP() << "there is no JIT";
  const Tensor push = data({200, 2000}), start = data({2000});
  const auto roll_out = [&](int steps) {
    Tensor v = start, yaw = start, x = start, cost = start;
    for (int t = 0; t < steps; ++t) {
      v = clamp(push[t], v - 0.15, v + 0.15);
      x = x + v * cos(yaw) * 0.05;
      yaw = yaw + v * 0.05;
      cost = cost + square(yaw - 5) + abs(x);
    }
    cost.eval();
  };
  set_backend(Backend::Jit);
  reset_stats();
  for (int steps = 100; steps < 200; steps += 7) roll_out(steps);
  // One for an iteration, and a few for the loop's ends.
  EXPECT_LE(stats().kernels_compiled, 4);
  set_backend(Backend::Auto);
}

void* plan_long_graphs(void*) {
  const Tensor x = data({300, 100});
  Tensor chain = x, rows = x, shuffled = x;
  for (int i = 0; i < 63; ++i) {
    chain = sin(chain * 2 + 1) - x;
    rows = rows - mean(rows, 1, true);
    shuffled = roll(shuffled, 1, i % 2);
  }
  eval(chain, rows, shuffled);
  return nullptr;
}

TEST_F(Planning, FitsASmallStack) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, plan_long_graphs, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  EXPECT_GT(stats().plans_made, 0);
}

}  // namespace
}  // namespace sinter::test
