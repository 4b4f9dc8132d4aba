// Threads of the user's, threads of ours, and forked children.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <thread>

#include "graph/helpers.hpp"

#ifdef SINTER_HAVE_TBB
#include <oneapi/tbb/parallel_for.h>
#endif

namespace sinter::test {
namespace {

using ::testing::Each;

SINTER_BACKEND_SUITE(Threads);

constexpr int kThreads = 4;
constexpr int64_t kLarge = 2'000'000;

template <class Work>
void on_each_thread(Work work) {
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int i = 0; i < kThreads; ++i) threads.emplace_back(work, i);
}

class ThreadCount {
 public:
  explicit ThreadCount(int count) { set_num_threads(count); }
  ~ThreadCount() { set_num_threads(before_); }
  ThreadCount(const ThreadCount&) = delete;
  ThreadCount& operator=(const ThreadCount&) = delete;

 private:
  int before_ = num_threads();
};

TEST_P(Threads, ShareAPendingTensorAndComputeItOnce) {
  const Tensor x = sample({5000}), want = (x * 2 + 1).eval();
  for (int round = 0; round < 50; ++round) {
    const Tensor y = x.clone().eval() * 2 + 1;
    reset_stats();
    on_each_thread([&](int) { EXPECT_EQ(y.data<float>()[4999], want.data<float>()[4999]); });
    EXPECT_EQ(launches(), 1);
  }
}

TEST_P(Threads, BuildOnTheSamePendingGraph) {
  const Tensor x = sample({30, 100});
  const int total = sum(x).item<int>();
  for (int round = 0; round < 50; ++round) {
    const Tensor doubled = x.clone().eval() * 2, shifted = doubled + 1;
    on_each_thread([&](int i) {
      if (i == 0) eval(shifted, doubled);
      if (i == 1) eval(doubled, shifted);
      EXPECT_EQ(sum(shifted.t() - doubled.t() * i).item<int>(), 2 * total * (1 - i) + 3000);
    });
  }
}

TEST_P(Threads, WriteToDifferentRowsOfOnePendingTensor) {
  const Tensor rows = zeros({kThreads, 100}), step = ones({100});
  on_each_thread([&](int i) {
    for (int n = 0; n < 200; ++n) {
      const Tensor before = rows[i] * 1;
      rows[i] += step * i;
      ASSERT_EQ(before[7].item<int>(), n * i);
    }
  });
  EXPECT_THAT(floats(rows[3]), Each(600));
}

TEST_P(Threads, OneWritesAnInputWhileAnotherEvaluatesAnEarlierResult) {
  const Tensor x = zeros({20'000}).eval(), out = empty({20'000});
  for (int round = 0; round < 100; ++round) {
    const Tensor pending = x + 1;
    const auto live = x + 2;
    {
      const std::jthread reader([&] {
        out.copy_(live);
        pending.eval();
      });
      x += 1;
    }
    ASSERT_TRUE(all((pending == round + 1) & (out == round + 2)).item<bool>());
  }
}

TEST_P(Threads, TheirNumberChangesNoBit) {
  Generator g(7);
  const Tensor x = randn({2000, 1000}, g).eval();
  const auto results = [&](int count) {
    const ThreadCount threads(count);
    return cat({sum(x).view({1}), sum(x, 0), sum(x, 1), var(x.view({-1})).view({1})}).eval();
  };
  const Tensor alone = results(1);
  for (const int count : {2, 3, 16}) EXPECT_TRUE(equal(results(count), alone));
}

TEST_P(Threads, TheCallersRoundingModeChangesNoBitAndIsKept) {
  const ThreadCount threads(2);
  const Tensor x = full({kLarge}, 1).eval(), want = (x / 3).eval();
  std::fesetround(FE_DOWNWARD);
  const Tensor got = (x / 3).eval();
  EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_TRUE(equal(got, want));
}

#ifdef __x86_64__
TEST_P(Threads, TheCallersFlushToZeroChangesNoBit) {
  const ThreadCount threads(2);
  const Tensor tiny = full({kLarge}, 0x1p-140).eval();
  const unsigned mode = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(mode | 0x8040);
  const Tensor half = (tiny * 0.5).eval();
  __builtin_ia32_ldmxcsr(mode);
  EXPECT_TRUE(all(half == 0x1p-141).item<bool>());
}
#endif

TEST(ThreadLimit, HoldsForItsScopeAndItsThread) {
  const ThreadCount threads(4);
  {
    const ThreadLimit limit(1);
    EXPECT_EQ(num_threads(), 1);
    std::jthread([] { EXPECT_EQ(num_threads(), 4); }).join();
  }
  EXPECT_EQ(num_threads(), 4);
  EXPECT_ERROR(set_num_threads(0), ValueError, "set_num_threads: 0 threads; ask for 1 to 1024");
}

#ifdef SINTER_HAVE_TBB
TEST_P(Threads, WorkInsideTheUsersTbbLoop) {
  const Tensor x = ones({kLarge}).eval(), shared = x * 2;
  std::atomic<int64_t> total = 0;
  tbb::parallel_for(0, 8, [&](int i) { total += sum(shared.eval() * i).item<int64_t>(); });
  EXPECT_EQ(total, 56 * kLarge);
}
#endif

#ifdef _OPENMP
TEST_P(Threads, WorkInsideTheUsersOpenMpLoop) {
  const Tensor x = ones({kLarge}).eval();
  int64_t total = 0;
#pragma omp parallel for reduction(+ : total)
  for (int i = 0; i < 8; ++i) total += sum(x * i).item<int64_t>();
  EXPECT_EQ(total, 28 * kLarge);
}
#endif

TEST_P(Threads, AForkedChildComputesWhileTheParentsThreadsAreBusy) {
  const ThreadCount threads(2);
  const Tensor x = ones({kLarge}).eval();
  sum(x * 3).eval();
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) sum(x * 3).eval();
  });
  for (int i = 0; i < 10; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(sum(x * 3).item<int64_t>() == 3 * kLarge ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

}  // namespace
}  // namespace sinter::test
