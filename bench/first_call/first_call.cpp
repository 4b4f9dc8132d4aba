// The time to a fresh process's first result, for each place that its code can come from. The times
// are taken inside child.cpp, and leave out starting the process and making the input.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

namespace fs = std::filesystem;

class Folder {
 public:
  Folder() : path_(fs::temp_directory_path() / "sinter-bench-XXXXXX") { mkdtemp(path_.data()); }
  ~Folder() { fs::remove_all(path_); }

  /// The output of a line of shell, in which $child is the program.
  std::string run(const std::string& line) const {
    const std::string script = "cd '" + path_ + "' && export SINTER_CACHE_DIR=cache && child='" +
                               CHILD + "' sinter='" + COMMAND + "' && " + line;
    std::FILE* pipe = popen(script.c_str(), "r");
    std::string output;
    for (int c; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
    return pclose(pipe) == 0 ? output : "";
  }

 private:
  std::string path_;
};

struct Scenario {
  const char* preparation;
  const char* settings;
  bool native;
  bool second_kernel = false;
};

void first_call(benchmark::State& state, const Scenario& scenario) {
  const Folder folder;
  folder.run(scenario.preparation);
  for (auto _ : state) {
    const std::string output = folder.run(std::string(scenario.settings) + " \"$child\"");
    double first = 0, second = 0;
    int native = 0;
    if (std::sscanf(output.c_str(), "%lf %lf %d", &first, &second, &native) != 3 ||
        native != (scenario.native ? 2 : 0)) {
      state.SkipWithError("the child failed, or its code did not come from where it should");
      break;
    }
    state.SetIterationTime(scenario.second_kernel ? second : first);
  }
}

void in_fresh_processes(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(1)->Repetitions(21);
  benchmark->ReportAggregatesOnly();
}

constexpr const char* kFillCache = R"(SINTER_BACKEND=jit "$child")";
constexpr const char* kMakeBundle =
    R"(SINTER_RECORD=kernels "$child" && "$sinter" bundle kernels -o bundle)";
constexpr const char* kWaitForCompiler = "SINTER_BACKEND=jit SINTER_CACHE_DIR=off";

BENCHMARK_CAPTURE(first_call, empty_cache, {"true", "rm -rf cache; mkdir -m 700 cache;", false})
    ->Apply(in_fresh_processes);
BENCHMARK_CAPTURE(first_call, warm_cache, {kFillCache, "", true})->Apply(in_fresh_processes);
BENCHMARK_CAPTURE(first_call, bundle, {kMakeBundle, "SINTER_BUNDLE=bundle", true})
    ->Apply(in_fresh_processes);
BENCHMARK_CAPTURE(first_call, load_llvm_and_compile, {"true", kWaitForCompiler, true})
    ->Apply(in_fresh_processes);
BENCHMARK_CAPTURE(first_call, compile_a_second_kernel, {"true", kWaitForCompiler, true, true})
    ->Apply(in_fresh_processes);

}  // namespace
