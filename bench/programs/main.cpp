// Runs one program, saves its results, and prints its times as JSON. against_numpy.py calls this.
#include <algorithm>
#include <ctime>
#include <exception>
#include <iostream>
#include <limits>

#include "programs.hpp"

using namespace programs;

namespace {

double milliseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

std::string key(size_t place) { return "arr_" + std::to_string(place); }

void measure(const Table::mapped_type& program, const char* from, const char* to, int repeats) {
  const TensorMap inputs = load_npz(from);
  double first = 0, best = std::numeric_limits<double>::max();
  Stats counts;
  Tensors results;
  for (int run = 0; run <= repeats; ++run) {  // Run 0 is the warm-up.
    results.clear();
    Tensors arguments;
    for (size_t i = 0; i < inputs.size(); ++i)
      arguments.push_back(inputs.at(key(i)).clone().eval());
    reset_stats();
    // The first run leaves out compiles in the background, which nobody waits for.
    const clockid_t clock = run == 0 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID;
    const double start = milliseconds(clock);
    results = program(arguments);
    eval(results);
    if (run == 0)
      first = milliseconds(clock) - start;
    else
      best = std::min(best, milliseconds(clock) - start);
    counts = stats();
  }
  TensorMap outputs;
  for (size_t i = 0; i < results.size(); ++i) outputs[key(i)] = results[i];
  save_npz(to, outputs);
  std::cout << "{\"first_ms\": " << first << ", \"best_ms\": " << best
            << ", \"launches\": " << counts.jit_launches + counts.interpreter_launches << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  Table table;
  for (auto group : {stencils, linear, solvers, learning, physics}) table.merge(group());
  if (argc != 5 || !table.contains(argv[1])) {
    std::cerr << "usage: " << argv[0] << " PROGRAM INPUTS.npz OUTPUTS.npz REPEATS\nprograms:";
    for (const auto& entry : table) std::cerr << ' ' << entry.first;
    std::cerr << '\n';
    return 2;
  }
  measure(table.at(argv[1]), argv[2], argv[3], std::stoi(argv[4]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
