#include <sched.h>

#include "native/sandbox.hpp"

namespace sinter::test {
namespace {

// Without a pool, no worker is left to be counted.
constexpr int kLeastWorkers = HAS_POOL;

class Pinning : public Sandbox {
 protected:
  void SetUp() override {
    if (std::string_view(SANITIZERS) == "thread") GTEST_SKIP() << "TSan has a thread of its own";
    threads = probe("work")["threads"];
    if (threads == 1) GTEST_SKIP() << "needs two CPUs";
  }

  static std::string on_one_cpu() { return format("taskset -c {}", sched_getcpu()); }

  int threads = 0;
};

TEST_F(Pinning, TheMainThreadLeavesTheOtherCpusToWorkers) {
  const Outcome pinned = probe("pin work");
  EXPECT_EQ(pinned["threads"], threads);
  EXPECT_EQ(pinned["own_cpus"], 1);
  EXPECT_GE(pinned["unpinned"], kLeastWorkers);
}

TEST_F(Pinning, TheFirstThreadToAskDoesNotSpeakForTheProcess) {
  const Outcome pinned = probe("work-on-a-pinned-thread");
  EXPECT_EQ(pinned["threads"], threads);
  EXPECT_EQ(pinned["own_cpus"], 1);
  EXPECT_GE(pinned["unpinned"], 1 + kLeastWorkers);
}

TEST_F(Pinning, AProcessThatStartsOnOneCpuStaysThere) {
  const Outcome confined = probe("work", on_one_cpu());
  EXPECT_EQ(confined["threads"], 1);
  EXPECT_EQ(confined["unpinned"], 0);
}

#ifdef OPENMP_PROBE
TEST_F(Pinning, OpenMpsBindingLeavesTheOtherCpusToWorkers) {
  for (const char* setting : {"OMP_PROC_BIND=true", "OMP_PLACES=threads"}) {
    for (const char* steps : {"work openmp", "openmp work"}) {
      const Outcome bound = shell(format("{} '{}' {}", setting, OPENMP_PROBE, steps));
      EXPECT_EQ(bound["threads"], threads) << setting << ' ' << steps;
      EXPECT_GE(bound["unpinned"], kLeastWorkers) << setting << ' ' << steps;
    }
    EXPECT_EQ(
        shell(format("{} {} '{}' openmp work", setting, on_one_cpu(), OPENMP_PROBE))["threads"], 1);
  }
}
#endif

TEST_F(Pinning, TheLogSaysWhyThereAreSoManyThreads) {
  EXPECT_THAT(probe("work", "SINTER_LOG=1 " + on_one_cpu()),
              Ends(0, "threads: 1 (one for each CPU"));
  EXPECT_THAT(probe("work", "SINTER_LOG=1 SINTER_NUM_THREADS=3"),
              Ends(0, "threads: 3 (by SINTER_NUM_THREADS)"));
}

}  // namespace
}  // namespace sinter::test
