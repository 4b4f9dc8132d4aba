// The choice of a variant, on made-up machines. No clock is read.
#include "runtime/trial.hpp"

#include <bit>
#include <cmath>
#include <functional>
#include <random>

#include "runtime/tuner.hpp"
#include "support/backends.hpp"

namespace sinter::runtime {
namespace {

using enum Option;

constexpr Options kAll = (Options{1} << kOptionCount) - 1;
constexpr double kMillisecond = 1e6;

// The time of a launch.
using Machine = std::function<double(Variant)>;

// Each knob that is not set as in `ideal` makes it `penalty` times slower.
Machine machine_that_likes(Variant ideal, double penalty = 1.4) {
  return [=](Variant variant) {
    return kMillisecond * std::pow(penalty, std::popcount(variant.chosen() & ~ideal.chosen()));
  };
}

// Every launch is up to 2% late, and one in ten takes up to four times as long.
Machine with_noise(const Machine& machine, int seed) {
  return [=, random = std::mt19937(seed)](Variant variant) mutable {
    const auto share = [&] { return static_cast<double>(random() % 1000) / 1000; };
    const double delay = share() < 0.1 ? 3 * share() : 0.02 * share();
    return machine(variant) * (1 + delay);
  };
}

// Returns the total time.
double launch(Trial& trial, const Machine& machine, int count, uint64_t shape = 1) {
  double total = 0;
  while (count--) {
    const double time = machine(trial.next(shape));
    trial.record(shape, time);
    total += time;
  }
  return total;
}

const Variant kOdd = Variant().with(options(StreamingStores, PrefetchPages, LowTiles, OneThread));

TEST(Trial, FindsTheQuickestVariantFromTheWorst) {
  for (const auto& [start, ideal] : {std::pair(Variant(), kOdd), std::pair(kOdd, Variant())}) {
    Trial trial(start, kAll);
    launch(trial, machine_that_likes(ideal), 400);
    EXPECT_EQ(names_of(trial.best().chosen()), names_of(ideal.chosen()));
    EXPECT_TRUE(trial.is_settled());
  }
}

TEST(Trial, TriesOnlyWhatIsOpenAndNotYetTried) {
  Trial trial({}, knob_of(PlainStores) | knob_of(NoPrefetch), options(PrefetchAhead));
  Options seen = 0;
  launch(trial, [&](Variant variant) { return seen |= variant.chosen(), kMillisecond; }, 200);
  EXPECT_EQ(names_of(seen & ~Variant().chosen()), "plain-stores,streaming-stores,prefetch-pages");
}

TEST(Trial, TriesAKnobAgainAfterAnotherHasChanged) {
  const Machine machine = [](Variant variant) {
    if (!variant.has(PrefetchPages)) return (variant.has(StreamingStores) ? 4 : 3) * kMillisecond;
    return (variant.has(StreamingStores) ? 1 : 2) * kMillisecond;
  };
  Trial trial({}, kAll);
  launch(trial, machine, 600);
  EXPECT_EQ(trial.best(), Variant().with(options(StreamingStores, PrefetchPages)));
}

TEST(Trial, BadRivalsCostABoundedShare) {
  for (const double penalty : {1.05, 1.4, 3.0})
    for (const int count : {3, 100, 1000, 20'000}) {
      Trial trial({}, kAll);
      const double lost =
          launch(trial, machine_that_likes({}, penalty), count) - count * kMillisecond;
      // The last duel may overdraw by its two launches.
      const double overdraft = count > 3 ? 2 * (penalty - 1) : 0;
      EXPECT_LE(lost, (0.06 * count + overdraft) * kMillisecond) << penalty << ' ' << count;
      if (count == 20'000) {
        EXPECT_LE(lost, 0.01 * count * kMillisecond);
      }
    }
}

TEST(Trial, NoiseSeldomMisleadsIt) {
  int kept = 0, found = 0;
  for (int seed = 0; seed < 100; ++seed) {
    Trial good({}, kAll), bad(kOdd, kAll);
    launch(good, with_noise(machine_that_likes({}, 1.1), seed), 10'000);
    launch(bad, with_noise(machine_that_likes({}), seed), 10'000);
    kept += good.best() == Variant();
    found += bad.best() == Variant();
  }
  EXPECT_GE(kept, 95);
  EXPECT_GE(found, 95);
}

TEST(Trial, NeverComparesLaunchesOfDifferentShapes) {
  const Machine large = machine_that_likes({});
  const Machine small = [&](Variant variant) { return 0.55 * large(variant); };
  for (int period = 1; period <= 5; ++period) {
    Trial trial({}, kAll);
    for (int i = 0; i < 300; ++i) {
      launch(trial, large, period, 1);
      launch(trial, small, 1, 2);
      ASSERT_EQ(trial.best(), Variant());
    }
  }
}

TEST(Trial, FollowsAMachineThatChanges) {
  Trial trial({}, kAll);
  launch(trial, machine_that_likes({}), 600);
  const Variant busy = Variant().with(options(OneThread));
  launch(trial, machine_that_likes(busy), 3000);
  EXPECT_EQ(trial.best(), busy);
}

TEST(TunerSettings, AreWordsWithCommasBetween) {
  EXPECT_TRUE(TunerSettings::parse("").is_on);
  EXPECT_FALSE(TunerSettings::parse("off").is_on);
  const TunerSettings fixed = TunerSettings::parse("one-thread,off,low-tiles,all-threads");
  EXPECT_FALSE(fixed.is_on);
  EXPECT_EQ(fixed.forced, options(LowTiles, AllThreads));
  EXPECT_EQ(names_of(TunerSettings::parse(names_of(kOdd.chosen())).forced),
            "streaming-stores,prefetch-pages,low-tiles,one-thread");
  EXPECT_ERROR(TunerSettings::parse("fast"), ValueError,
               "SINTER_TUNE: 'fast' is unknown; use on, off, or some of prefetched-stores,");
}

}  // namespace
}  // namespace sinter::runtime
