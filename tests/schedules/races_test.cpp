// Threads and forks, in many orders of their steps.
#include <gtest/gtest.h>

#include <sinter/sinter.hpp>

#include "schedules/scheduler.hpp"
#include "schedules/tester.hpp"

namespace sinter::test {
namespace {

constexpr uint64_t kSchedules = 1500, kSchedulesWithAFork = 150;

class Races : public ::testing::Test {
 protected:
  void SetUp() override {
    set_backend(Backend::Interpreter);
    set_num_threads(1);
  }
};

bool is_all(const TensorLike& t, float value) {
  return t.to_vector<float>() == std::vector<float>(t.numel(), value);
}

TEST_F(Races, NeitherOfTwoWritersReachesAnEarlierResult) {
  for (uint64_t seed = 0; seed < kSchedules; ++seed) {
    const Tensor x = ones({2, 4}).eval(), y = x * 2;
    run_scheduled(seed, {[&] { y.eval(); }, [&] { x[0].fill_(0); }, [&] { x[1].fill_(0); }});
    ASSERT_TRUE(is_all(y, 2)) << "schedule " << seed;
  }
}

TEST_F(Races, AWriteIsNotLostToAnEvaluation) {
  for (uint64_t seed = 0; seed < kSchedules; ++seed) {
    const Tensor y = ones({4}).eval() * 2;
    run_scheduled(seed, {[&] { y.eval(); }, [&] { y.fill_(5); }});
    ASSERT_TRUE(is_all(y, 5)) << "schedule " << seed;
  }
}

TEST_F(Races, AChildReadsAResultThatWasOverwritingItsInput) {
  for (uint64_t seed = 0; seed < kSchedulesWithAFork; ++seed) {
    const Tensor y = ones({4}).eval() * 2;
    bool is_right = false;
    const auto fork = [&] { is_right = holds_in_child([&] { return is_all(y, 2); }); };
    run_scheduled(seed, {[&] { y.eval(); }, fork});
    ASSERT_TRUE(is_right) << "schedule " << seed;
  }
}

TEST_F(Races, AChildReadsASourceThatWasOverwritingItsInput) {
  for (uint64_t seed = 0; seed < kSchedulesWithAFork; ++seed) {
    const Tensor x = ones({4}).eval(), next = x * 2;
    bool is_right = false;
    const auto fork = [&] { is_right = holds_in_child([&] { return is_all(next, 2); }); };
    run_scheduled(seed, {[&] { x.copy_(next); }, fork});
    ASSERT_TRUE(is_right) << "schedule " << seed;
  }
}

TEST_F(Races, AChildWritesATensorThatWasGainingAReader) {
  for (uint64_t seed = 0; seed < kSchedulesWithAFork; ++seed) {
    const Tensor x = ones({4}).eval();
    bool is_right = false;
    const auto keeps_its_reader = [&] {
      const Tensor y = x * 3;
      return is_all(x.zero_(), 0) && is_all(y, 3);
    };
    run_scheduled(seed,
                  {[&] { Tensor(x * 2); }, [&] { is_right = holds_in_child(keeps_its_reader); }});
    ASSERT_TRUE(is_right) << "schedule " << seed;
  }
}

// With this many readers of the large last row, a write gives snapshots to small ones that it does
// not touch.
TEST_F(Races, AnHeirIsNotGivenTheOldValuesByAnotherWriter) {
  for (uint64_t seed = 0; seed < kSchedules; ++seed) {
    const Tensor x = ones({3, 4096}).eval(), u = x(0, Slice(0, 4)), next = u * 2;
    std::vector<Tensor> crowd;
    while (crowd.size() < 40) crowd.emplace_back(x[2] + 1);
    run_scheduled(seed, {[&] { u.copy_(next); }, [&] { x[1].zero_(); }});
    ASSERT_TRUE(is_all(u, 2) && is_all(next, 2)) << "schedule " << seed;
  }
}

TEST_F(Races, AnEvaluationDoesNotMixATensorsOldValuesWithAnHeirOfItsNewOnes) {
  for (uint64_t seed = 0; seed < kSchedules; ++seed) {
    const Tensor x = ones({2, 4}), next = x[1] * 2, total = x[0] + next;
    run_scheduled(seed, {[&] { total.eval(); }, [&] { x[1].copy_(next); }});
    ASSERT_TRUE(is_all(total, 3)) << "schedule " << seed;
  }
}

TEST_F(Races, APointerReachesNoResultThatWasBuiltAsItWasHandedOut) {
  for (uint64_t seed = 0; seed < kSchedules; ++seed) {
    const Tensor x = ones({2, 4}).eval();
    float* first = nullptr;
    Tensor y;
    run_scheduled(seed, {[&] { first = x[0].mutable_data<float>(); }, [&] { y = x[1] * 2; }});
    first[4] = 0;
    ASSERT_TRUE(is_all(y, 2)) << "schedule " << seed;
  }
}

TEST_F(Races, NoneIsInRandomProgramsUnderTheScheduler) {
  for (uint64_t seed = 0; seed < 2000; ++seed)
    ASSERT_EQ(find_race(seed, Timing::Scheduled), "") << "seed " << seed;
}

TEST_F(Races, NoneIsInRandomProgramsOnFreeThreads) {
  for (uint64_t seed = 0; seed < 100; ++seed)
    ASSERT_EQ(find_race(seed, Timing::Free), "") << "seed " << seed;
}

}  // namespace
}  // namespace sinter::test
