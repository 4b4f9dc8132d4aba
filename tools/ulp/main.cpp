// Prints the largest errors of the math functions, and fails if one exceeds its bound.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdio>

#include "ulp/measure.hpp"
#include "ulp/samples.hpp"

namespace sinter::ulp {
namespace {

constexpr int64_t kBatch = 1 << 16;

struct Options {
  std::vector<std::string> names;
  int64_t samples = 1'000'000;
  uint32_t float32_step = 0;
  bool show_arguments = false;
};

template <class T>
Worst sample(const Subject& subject, int64_t count) {
  Worst worst = measure(subject, special_arguments<T>(subject));
  for (int64_t done = 0; done < count; done += kBatch) {
    const int64_t size = std::min(kBatch, count - done);
    worst = measure(subject, random_arguments<T>(subject, size, done), worst);
  }
  return worst;
}

Worst sweep(const Subject& subject, uint32_t step, Worst worst) {
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += step * kBatch) {
    worst = measure(subject, floats_from(bits, step, kBatch), worst);
  }
  return worst;
}

// Prints a row of the table. Returns whether the function keeps its bound.
bool report(const Subject& subject, const Options& options) {
  Worst single = sample<float>(subject, options.samples);
  if (options.float32_step > 0 && subject.arity == 1) {
    single = sweep(subject, options.float32_step, single);
  }
  const Worst both[] = {single, sample<double>(subject, options.samples)};

  std::printf("| `%s` | %g |", name_of(subject.function), subject.bound);
  for (const Worst& worst : both) {
    const std::string where = options.show_arguments ? " at " + to_text(subject, worst) : "";
    std::printf(" %.2f%s |", std::ceil(worst.error * 100) / 100, where.c_str());
  }
  std::printf("\n");
  std::fflush(stdout);
  return std::max(both[0].error, both[1].error) <= subject.bound;
}

}  // namespace
}  // namespace sinter::ulp

int main(int argc, char** argv) {
  using namespace sinter::ulp;
  std::vector<std::string> all_names;
  for (const Subject& subject : subjects()) all_names.emplace_back(name_of(subject.function));

  Options options{.names = all_names};
  CLI::App app("Measures the errors of sinter's math functions against MPFR, in ULP.");
  app.add_option("functions", options.names, "Only these")->check(CLI::IsMember(all_names));
  app.add_option("--samples", options.samples, "Random arguments for each function and type")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  app.add_option("--float32-step", options.float32_step,
                 "Also try every Nth Float32 on functions of one argument; 1 is exhaustive");
  app.add_flag("--where", options.show_arguments, "Show the worst arguments");
  CLI11_PARSE(app, argc, argv);

  std::printf("| function | bound | Float32 | Float64 |\n| --- | --- | --- | --- |\n");
  bool within_bounds = true;
  for (const Subject& subject : subjects()) {
    if (std::ranges::count(options.names, name_of(subject.function)) == 0) continue;
    within_bounds &= report(subject, options);
  }
  return within_bounds ? 0 : 1;
}
