// Prints the largest errors of the math functions, and fails if one exceeds its bound.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include "ulp/complex_measure.hpp"
#include "ulp/measure.hpp"
#include "ulp/samples.hpp"

namespace sinter::ulp {
namespace {

constexpr int64_t kBatch = 1 << 16;

struct Options {
  std::vector<std::string> names;
  int64_t samples = 1'000'000;
  uint32_t float32_step = 0;
  bool complex = false;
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

template <class T>
ComplexWorst sample(const ComplexSubject& subject, int64_t count) {
  ComplexWorst worst = measure(subject, special_complex_values<T>());
  for (int64_t done = 0; done < count; done += kBatch) {
    worst = measure(subject, random_complex_values<T>(std::min(kBatch, count - done), done), worst);
  }
  return worst;
}

std::array<Worst, 2> worst_of(const Subject& subject, const Options& options) {
  Worst single = sample<float>(subject, options.samples);
  if (options.float32_step > 0 && subject.arity == 1) {
    single = sweep(subject, options.float32_step, single);
  }
  return {single, sample<double>(subject, options.samples)};
}

std::array<ComplexWorst, 2> worst_of(const ComplexSubject& subject, const Options& options) {
  return {sample<float>(subject, options.samples), sample<double>(subject, options.samples)};
}

std::string name_of(const Subject& subject) { return kernel::name_of(subject.function); }
std::string name_of(const ComplexSubject& subject) { return subject.name; }

// Prints a row of the table for each chosen function. Returns whether they keep their bounds.
bool report(const auto& subjects, const Options& options) {
  bool within_bounds = true;
  for (const auto& subject : subjects) {
    const std::string name = name_of(subject);
    if (!options.names.empty() && std::ranges::count(options.names, name) == 0) continue;
    std::printf("| `%s` | %g |", name.c_str(), subject.bound);
    for (const auto& worst : worst_of(subject, options)) {
      const std::string where = options.show_arguments ? " at " + to_text(subject, worst) : "";
      std::printf(" %.2f%s |", std::ceil(worst.error * 100) / 100, where.c_str());
      within_bounds &= worst.error <= subject.bound;
    }
    std::printf("\n");
    std::fflush(stdout);
  }
  return within_bounds;
}

int run(const auto& subjects, const char* types, const Options& options) {
  for (const std::string& name : options.names) {
    if (std::ranges::none_of(subjects, [&](const auto& known) { return name_of(known) == name; })) {
      std::fprintf(stderr, "ulp: %s is not in this table; give no name to see it all\n",
                   name.c_str());
      return 2;
    }
  }
  std::printf("| function | bound | %s |\n| --- | --- | --- | --- |\n", types);
  return report(subjects, options) ? 0 : 1;
}

}  // namespace
}  // namespace sinter::ulp

int main(int argc, char** argv) {
  using namespace sinter::ulp;
  Options options;
  CLI::App app("Measures the errors of sinter's math functions, in ULP.");
  app.add_option("functions", options.names, "Only these");
  app.add_flag("--complex", options.complex, "The complex functions in place of the real ones");
  app.add_option("--samples", options.samples, "Random arguments for each function and type")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  app.add_option("--float32-step", options.float32_step,
                 "Also try every Nth Float32 on functions of one argument; 1 is exhaustive");
  app.add_flag("--where", options.show_arguments, "Show the worst arguments");
  CLI11_PARSE(app, argc, argv);

  return options.complex ? run(complex_subjects(), "Complex64 | Complex128", options)
                         : run(subjects(), "Float32 | Float64", options);
}
