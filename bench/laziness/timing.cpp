#include "timing.hpp"

#include <malloc.h>

#include <algorithm>
#include <climits>
#include <ctime>
#include <sinter/bundles.hpp>

#include "child.hpp"
#include "runtime/allocator.hpp"
#include "support/memory_meter.hpp"

namespace sinter::laziness {
namespace {

using test::Pace;
using test::Script;

constexpr int kRepeats = 3, kRepeatsOfAnOutlier = 9, kMostWarmUps = 4;
// Measuring an outlier again ends once it has taken this long, since noise is not that large.
constexpr double kEnoughSeconds = 1;
// For one first run, and for all warm runs of a script with their compiling.
constexpr double kMostFirstSeconds = 3, kMostWarmSeconds = 30;

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

double seconds_to_run(const Script& script, Pace pace) {
  test::Runner runner(pace);
  double start = thread_seconds();
  for (const test::Statement& statement : script) {
    const bool is_input = statement.form == test::noise_form();
    if (is_input) start -= thread_seconds();
    runner.run(statement);
    if (is_input) start += thread_seconds();
  }
  return thread_seconds() - start;
}

// The two ways take turns, so that a change in the machine's load meets both.
Times best_of_repeats(const test::Bound& bound, const std::function<double(Pace)>& measure) {
  Times best;
  for (int done = 0; done < (best.exceeds(bound) ? kRepeatsOfAnOutlier : kRepeats); ++done) {
    best.stepwise = std::min(best.stepwise, measure(Pace::Stepwise));
    best.as_written = std::min(best.as_written, measure(Pace::AsWritten));
    if ((done + 1) * best.as_written > kEnoughSeconds) break;
  }
  return best;
}

// The size of each block that a run takes from the system, as often as it needs one at once.
Numbers blocks_needed(const Script& script, Pace pace) {
  const test::MemoryMeter meter(runtime::kDefaultPoolLimit);
  seconds_to_run(script, pace);
  Numbers sizes;
  for (const auto& [bytes, count] : meter.blocks())
    sizes.insert(sizes.end(), count.peak, static_cast<double>(bytes));
  return sizes;
}

// Otherwise page faults would count against the way that needs more memory, mostly op by op.
double seconds_of_first_run(const Script& script, Pace pace, const Numbers& blocks) {
  std::vector<runtime::Buffer> buffers;
  for (const double bytes : blocks) buffers.emplace_back(static_cast<size_t>(bytes));
  fault_in_process();
  buffers.clear();
  return seconds_to_run(script, pace);
}

Times time_first_runs(const Script& script, const test::Bound& bound) {
  const auto scout = [&](Pace pace) {
    return in_child(kMostFirstSeconds, [&] { return blocks_needed(script, pace); });
  };
  const Numbers stepwise = scout(Pace::Stepwise), as_written = scout(Pace::AsWritten);
  Times times = best_of_repeats(bound, [&](Pace pace) {
    const Numbers& blocks = pace == Pace::Stepwise ? stepwise : as_written;
    const Numbers seconds = in_child(
        kMostFirstSeconds, [&] { return Numbers{seconds_of_first_run(script, pace, blocks)}; });
    return seconds.empty() ? kMostFirstSeconds : seconds[0];
  });
  times.stopped = times.as_written == kMostFirstSeconds;
  return times;
}

uint64_t preparations() {
  const Stats counts = stats();
  return counts.kernels_compiled + counts.disk_cache_hits;
}

void warm_up(const Script& script, Pace pace) {
  for (int done = 0; done < kMostWarmUps; ++done) {
    const uint64_t before = preparations();
    seconds_to_run(script, pace);
    if (preparations() == before) return;
  }
}

Numbers warm_seconds(const Script& script, const test::Bound& bound) {
  warm_up(script, Pace::Stepwise);
  warm_up(script, Pace::AsWritten);
  const Times times =
      best_of_repeats(bound, [&](Pace pace) { return seconds_to_run(script, pace); });
  return {times.stepwise, times.as_written};
}

Times time_warm_runs(const Script& script, const test::Bound& bound) {
  const Numbers both = in_child(kMostWarmSeconds, [&] { return warm_seconds(script, bound); });
  if (!both.empty()) return {both[0], both[1]};
  const Numbers stepwise = in_child(kMostWarmSeconds, [&] {
    warm_up(script, Pace::Stepwise);
    return Numbers{seconds_to_run(script, Pace::Stepwise)};
  });
  return {stepwise.at(0), kMostWarmSeconds, /*stopped=*/true};
}

}  // namespace

void prepare(Mode mode) {
  // Memory that has been faulted in stays with the process when it is freed.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  set_backend(mode == Mode::First ? Backend::Interpreter : Backend::Jit);
  // What is done once in a process, such as starting the compiler, is not done in each child.
  // No long script has this dtype, so they find no plan or kernel of theirs.
  static const std::string directory = cache_dir();
  set_cache_dir("off");
  const ThreadLimit one(1);
  sum(arange(100, DType::Int16)).eval();
  if (mode == Mode::Warm) set_cache_dir(directory);
}

Times time_both_ways(const Script& script, Mode mode, const test::Bound& bound) {
  empty_pool();
  malloc_trim(0);
  return mode == Mode::First ? time_first_runs(script, bound) : time_warm_runs(script, bound);
}

}  // namespace sinter::laziness
