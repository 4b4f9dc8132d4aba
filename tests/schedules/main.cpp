// Runs random programs on several threads, and prints the first that gives a wrong value.
#include <sched.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <csignal>
#include <iostream>
#include <random>
#include <sinter/engine.hpp>

#include "schedules/tester.hpp"

namespace {

uint64_t seed = std::random_device()();

// Nothing here is safe in a handler, but the process is lost anyway.
void report_crash(int number) {
  std::signal(number, SIG_DFL);
  std::cout << "seed " << seed << " crashes:\n" << sinter::test::statements_so_far() << std::flush;
  std::raise(number);
}

// Only one thread runs at a time, and waking the next is much quicker on the same CPU.
void stay_on_this_cpu() {
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace sinter;
  uint64_t count = UINT64_MAX;
  double seconds = 1e9;
  bool is_free = false, jit = false;
  CLI::App app("Runs random programs on threads that share tensors, and checks every value.");
  app.add_option("--seed", seed, "of the first program, and one more for each (default: random)");
  app.add_option("--count", count, "stop after this many programs");
  app.add_option("--seconds", seconds, "stop after this long");
  app.add_flag("--free", is_free, "leave the timing to the system, as TSan needs");
  app.add_flag("--jit", jit, "run native code, not the interpreter");
  CLI11_PARSE(app, argc, argv);

  setenv("SINTER_CACHE_DIR", "off", /*overwrite=*/0);
  set_backend(jit ? Backend::Jit : Backend::Interpreter);
  set_num_threads(1);
  if (!is_free) stay_on_this_cpu();
  for (const int number : {SIGSEGV, SIGBUS, SIGABRT}) std::signal(number, report_crash);

  const uint64_t first = seed;
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  for (; seed - first < count && std::chrono::steady_clock::now() < end; ++seed) {
    const std::string found =
        test::find_race(seed, is_free ? test::Timing::Free : test::Timing::Scheduled);
    if (found.empty()) continue;
    std::cout << "seed " << seed << " fails:\n" << found;
    return 1;
  }
  std::cout << "from seed " << first << ": " << seed - first << " programs were right\n";
}
