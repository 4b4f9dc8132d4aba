// Times long random programs as written and with eval() after every op.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdio>

#include "differential/long/routines.hpp"
#include "differential/long/shrink.hpp"
#include "timing.hpp"

namespace sinter::laziness {
namespace {

// One program in kRarity may be slow, and none very slow.
constexpr test::Bound kSlow{1.5, 2e-3}, kVerySlow{4, 2e-3};
constexpr int64_t kRarity = 200;
// A shrunk program keeps this share of its factor, up to that of kVerySlow.
constexpr double kShareToKeep = 0.8;

struct Settings {
  std::string mode = "both";
  uint64_t seed = 0, count = 2000;
  size_t worst = 10;
  bool print = false, shrink = false;
  double seconds = 60;
};

struct Result {
  uint64_t seed;
  Times times;
};

test::Case case_of(uint64_t seed) {
  test::Case made;
  test::generate_long(seed, made);
  return made;
}

// The least factor of a bound that the times keep.
double factor_of(const Times& times) { return (times.as_written - kSlow.slack) / times.stepwise; }

void show(const Times& times) {
  std::printf("%s %.2f ms as written, %.2f ms op by op, ratio %.2f\n",
              times.stopped ? "stopped after" : "", times.as_written * 1e3, times.stepwise * 1e3,
              times.ratio());
}

void show_ratios(const std::vector<Result>& results) {
  double logarithms = 0, worst = 0;
  for (const Result& result : results) {
    logarithms += std::log(result.times.ratio());
    worst = std::max(worst, result.times.ratio());
  }
  std::printf("  ratio: geometric mean %.2f, worst %.2f\n",
              std::exp(logarithms / static_cast<double>(results.size())), worst);
}

int64_t show_count_beyond(const test::Bound& bound, const std::vector<Result>& results) {
  const int64_t count = std::ranges::count_if(
      results, [&](const Result& result) { return result.times.exceeds(bound); });
  std::printf("  %" PRId64 " took more than %g times the op-by-op time plus %g ms\n", count,
              bound.factor, bound.slack * 1e3);
  return count;
}

void show_worst(std::vector<Result> results, size_t count) {
  std::ranges::sort(results, std::greater(),
                    [](const Result& result) { return factor_of(result.times); });
  results.resize(std::min(results.size(), count));
  for (const Result& result : results) {
    std::printf("  seed %" PRIu64 ":", result.seed);
    show(result.times);
  }
}

bool passes(const Settings& settings, Mode mode) {
  std::printf("%s, %" PRIu64 " programs from seed %" PRIu64 "\n",
              mode == Mode::First ? "first run on the interpreter" : "warm on the JIT",
              settings.count, settings.seed);
  std::vector<Result> results;
  for (uint64_t seed = settings.seed; seed < settings.seed + settings.count; ++seed) {
    try {
      results.push_back({seed, time_both_ways(case_of(seed).script, mode, kSlow)});
    } catch (const Error& error) {
      throw Error("seed " + std::to_string(seed) + ": " + error.what());
    }
  }
  const int64_t slow = show_count_beyond(kSlow, results);
  const int64_t very_slow = show_count_beyond(kVerySlow, results);
  show_ratios(results);
  show_worst(results, settings.worst);
  return slow * kRarity <= std::ssize(results) && very_slow == 0;
}

// Returns whether the program was fast enough, so that there was nothing to shrink.
bool show_shrunk(const Settings& settings, Mode mode) {
  const test::Case whole = case_of(settings.seed);
  Times last = time_both_ways(whole.script, mode, kSlow);
  const bool slow = last.exceeds(kSlow);
  if (slow) {
    const test::Bound bound{
        std::clamp(kShareToKeep * factor_of(last), kSlow.factor, kVerySlow.factor), kSlow.slack};
    const auto end =
        std::chrono::steady_clock::now() + std::chrono::duration<double>(settings.seconds);
    const test::Script shrunk = test::shrink_long(whole, [&](const test::Script& candidate) {
      if (std::chrono::steady_clock::now() > end) return false;
      const Times times = time_both_ways(candidate, mode, bound);
      if (times.exceeds(bound)) last = times;
      return times.exceeds(bound);
    });
    std::fputs(to_cpp(shrunk).c_str(), stdout);
  }
  std::printf("  //%s", slow ? "" : " not slow:");
  show(last);
  return !slow;
}

bool run_modes(const Settings& settings) {
  bool passed = true;
  for (const Mode mode : {Mode::First, Mode::Warm}) {
    if (settings.mode == (mode == Mode::First ? "warm" : "first")) continue;
    prepare(mode);
    passed &= settings.shrink ? show_shrunk(settings, mode) : passes(settings, mode);
  }
  return passed;
}

int run(const Settings& settings) try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (!settings.print) return !run_modes(settings);
  std::fputs(to_cpp(case_of(settings.seed).script).c_str(), stdout);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "laziness: %s\n", error.what());
  return 2;
}

}  // namespace
}  // namespace sinter::laziness

int main(int argc, char** argv) {
  sinter::laziness::Settings settings;
  CLI::App app("Times long random programs as written and with eval() after every op.");
  app.option_defaults()->always_capture_default();
  app.add_option("--mode", settings.mode, "a first run on the interpreter, or warm on the JIT")
      ->check(CLI::IsMember({"first", "warm", "both"}));
  app.add_option("--seed", settings.seed, "of the first program, and one more for each");
  app.add_option("--count", settings.count, "of programs")->check(CLI::PositiveNumber);
  app.add_option("--worst", settings.worst, "list this many of the worst programs");
  app.add_flag("--print", settings.print, "only print the program of the seed");
  app.add_flag("--shrink", settings.shrink, "only shrink the program of the seed, if it is slow");
  app.add_option("--seconds", settings.seconds, "stop shrinking after this long");
  CLI11_PARSE(app, argc, argv);
  return sinter::laziness::run(settings);
}
