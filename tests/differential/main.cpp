// Runs random programs op by op and fused, and prints a short one wherever the two differ.
#include <sys/wait.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <random>

#include "differential/long/comparison.hpp"
#include "differential/long/routines.hpp"
#include "differential/tester.hpp"
#include "support/format.hpp"

namespace sinter::test {
namespace {

using Clock = std::chrono::steady_clock;

constexpr unsigned kHangSeconds = 120;

struct Settings {
  uint64_t seed = std::random_device()();
  uint64_t count = UINT64_MAX;
  double seconds = 0;
  std::string backend = "both";
  std::optional<int> scale;
  int failures = 1;
  bool print = false, isolate = false, resize = false, long_programs = false, no_shrink = false;
};

uint64_t current_seed = 0;
Case current;
bool can_isolate = true;

void say(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

// Nothing here is safe in a handler, but the process is lost anyway.
void report_crash(int number) {
  std::signal(number, SIG_DFL);
  say(format("seed {} {}\n", current_seed, number == SIGALRM ? "hangs" : "crashes"));
  if (can_isolate)
    say(format("to shrink it, run again with --seed {} --count 1 --isolate\n", current_seed));
  say(to_cpp(current.script));
  std::raise(number);
}

void handle_crashes(void (*handler)(int)) {
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGALRM})
    std::signal(number, handler);
}

bool crashes_in_child(Case& tested, Way way) {
  const pid_t child = fork();
  if (child == 0) {
    handle_crashes(SIG_DFL);
    alarm(kHangSeconds / 10);
    update_expected(tested);
    find_fault(tested, way);
    _exit(0);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status != 0;
}

std::string report_isolated(Case& tested, Way way) {
  const auto crashes = [way](Case& candidate) {
    candidate.expected.clear();
    return crashes_in_child(candidate, way);
  };
  return crashes(tested) ? to_cpp(shrink(tested, crashes).script) + "  // crashes\n" : "";
}

class Campaign {
 public:
  explicit Campaign(const Settings& settings) : settings_(settings) {}

  int run() {
    const bool both = settings_.backend == "both";
    const bool jit = settings_.backend == "jit" || (both && jit_available());
    const auto start = Clock::now();
    for (uint64_t n = 0; n < settings_.count && failures_ < settings_.failures; ++n) {
      const auto elapsed = Clock::now() - start;
      if (settings_.seconds > 0 && elapsed > std::chrono::duration<double>(settings_.seconds))
        break;
      alarm(kHangSeconds);
      current_seed = settings_.seed + n;
      if (settings_.long_programs)
        generate_long(current_seed, current);
      else
        generate(current_seed, current, settings_.scale);
      if (settings_.print) say(format("seed {}\n{}", current_seed, to_cpp(current.script)));
      if (settings_.backend != "jit" && !passes(Way::Interpreter, interpreted_)) continue;
      // Compiling takes a hundred times as long, so beside the interpreter it gets half of the
      // time.
      if (jit && (!both || 2 * compiled_.time <= elapsed)) passes(Way::Jit, compiled_);
    }
    say(format("from seed {}: {} programs agreed on the interpreter and {} on the JIT; {} failed\n",
               settings_.seed, interpreted_.passed, compiled_.passed, failures_));
    return failures_ > 0;
  }

 private:
  struct Tally {
    uint64_t passed = 0;
    Clock::duration time{};
  };

  std::string examine(Way way) const {
    if (settings_.isolate) return report_isolated(current, way);
    if (!settings_.long_programs) {
      const std::string found = report(current, way);
      return found.empty() && settings_.resize ? report_at_other_sizes(current, way, current_seed)
                                               : found;
    }
    const Verdict verdict = judge(current.script);
    if (verdict.fault == Verdict::Fault::None) return "";
    if (settings_.no_shrink) return format("  // {}\n", verdict.text);
    alarm(0);  // shrinking may take minutes
    return report_long(current);
  }

  bool passes(Way way, Tally& tally) {
    const auto start = Clock::now();
    const std::string found = examine(way);
    tally.time += Clock::now() - start;
    if (found.empty()) return ++tally.passed;
    ++failures_;
    say(format("seed {} fails on the {}:\n{}", current_seed,
               way == Way::Jit ? "JIT" : "interpreter", found));
    return false;
  }

  const Settings& settings_;
  Tally interpreted_, compiled_;
  int failures_ = 0;
};

}  // namespace
}  // namespace sinter::test

int main(int argc, char** argv) {
  sinter::test::Settings settings;
  CLI::App app("Runs random programs op by op and fused, and compares the bits.");
  app.add_option("--seed", settings.seed,
                 "of the first program, and one more for each (default: random)");
  app.add_option("--count", settings.count, "stop after this many programs");
  app.add_option("--seconds", settings.seconds, "stop after this long");
  app.add_option("--backend", settings.backend,
                 "both: all on the interpreter, and a share on the JIT")
      ->check(CLI::IsMember({"interpreter", "jit", "both"}));
  app.add_option("--scale", settings.scale, "give all programs tensors of about 2^scale elements")
      ->check(CLI::Range(6, 24));
  app.add_option("--failures", settings.failures, "stop after this many failures (default: 1)");
  app.add_flag("--print", settings.print, "show every program");
  app.add_flag("--isolate", settings.isolate,
               "look for crashes only, in child processes, and shrink them");
  app.add_flag("--resize", settings.resize, "run each program at five other sizes too");
  CLI::Option* long_programs =
      app.add_flag("--long", settings.long_programs,
                   "write long programs, and compare their work and memory too")
          ->excludes("--backend", "--scale", "--isolate", "--resize");
  app.add_flag("--no-shrink", settings.no_shrink, "only say how each long program fails")
      ->needs(long_programs);
  CLI11_PARSE(app, argc, argv);
  if (settings.long_programs) settings.backend = "interpreter";

  setenv("SINTER_CACHE_DIR", "off", /*overwrite=*/0);
  sinter::test::can_isolate = !settings.long_programs;
  sinter::test::handle_crashes(sinter::test::report_crash);
  return sinter::test::Campaign(settings).run();
}
