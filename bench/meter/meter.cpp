#include "meter/meter.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include <fstream>
#include <memory>

#include "meter/malloc.hpp"

namespace meter {
namespace {

using benchmark::Counter;
using workloads::Arrays;

// Below this, the kernel's count of resident pages is too coarse for a ratio.
constexpr double kLargeBytes = 4 << 20;

bool any_failed = false;

double status_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  double kilobytes = 0;
  for (std::string word; status >> word;)
    if (word == field) status >> kilobytes;
  return kilobytes * 1024;
}

/// Resident bytes, once the allocators have returned what they only keep for reuse.
double bytes_in_use() {
  sinter::empty_pool();
  malloc_trim(0);
  return status_bytes("VmRSS:");
}

bool reset_peak() { return bool(std::ofstream("/proc/self/clear_refs") << "5" << std::flush); }

int64_t page_faults() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

double bytes_of(const std::vector<bench::Spec>& specs) {
  double total = 0;
  for (const bench::Spec& spec : specs) total += spec.bytes();
  return total;
}

double bytes_moved(const bench::Job& job) {
  const double read = bytes_of(job.inputs);
  return read + (job.outputs.empty() ? read - job.inputs.back().bytes() : bytes_of(job.outputs));
}

Arrays filled(const std::vector<bench::Spec>& specs) {
  Arrays arrays;
  for (uint32_t seed = 0; const bench::Spec& spec : specs)
    bench::fill(arrays.emplace_back(spec).data(), spec, seed++);
  return arrays;
}

struct Operands {
  explicit Operands(const Case& measured) : name(measured.name) {
    const double before = bytes_in_use();
    in = filled(measured.job.inputs);
    out = filled(measured.job.outputs);
    resident_bytes = bytes_in_use() - before;
  }

  std::string name;
  Arrays in, out;
  double resident_bytes;
};

bool matches_reference(const Case& measured, Operands& operands) {
  Arrays wanted = filled(measured.job.outputs);
  measured.reference(operands.in, wanted);
  return allclose(operands.out[0], wanted[0], 1e-5, 1e-5);
}

// Google Benchmark runs a benchmark several times to settle its length, so the last one's operands
// are kept. Making them includes the call that compiles.
Operands& operands_for(const Case& measured) {
  static std::unique_ptr<Operands> last;
  if (last && last->name == measured.name) return *last;
  last.reset();
  auto fresh = std::make_unique<Operands>(measured);
  measured.workload(fresh->in, fresh->out);
  if (measured.reference && !matches_reference(measured, *fresh))
    throw std::runtime_error("the result is wrong");
  last = std::move(fresh);
  return *last;
}

void run(benchmark::State& state, const Case& measured) {
  sinter::set_backend(measured.backend);
  sinter::set_num_threads(measured.threads);
  Operands& operands = operands_for(measured);
  const auto call = [&] { measured.workload(operands.in, operands.out); };

  const double bytes = bytes_of(measured.job.inputs) + bytes_of(measured.job.outputs);
  const double others = bytes_in_use() - operands.resident_bytes;
  const bool has_peak = bytes >= kLargeBytes && reset_peak();
  // Twice, since a call that rebinds its output needs a second buffer in the pool.
  call();
  call();

  const int64_t mallocs_before = malloc_calls(), faults_before = page_faults();
  for (auto _ : state) {
    call();
    benchmark::ClobberMemory();
  }
  const int64_t mallocs = malloc_calls() - mallocs_before, faults = page_faults() - faults_before;

  state.counters["GB"] = {bytes_moved(measured.job) / 1e9, Counter::kIsIterationInvariantRate};
  state.counters["malloc"] = {double(mallocs), Counter::kAvgIterations};
  state.counters["faults"] = {double(faults), Counter::kAvgIterations};
  if (has_peak) state.counters["peak"] = (status_bytes("VmHWM:") - others) / bytes;
}

}  // namespace

void add(const Case& measured) {
  const auto guarded = [measured](benchmark::State& state) {
    try {
      if (measured.before) measured.before();
      run(state, measured);
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
      any_failed = true;
    }
  };
  benchmark::RegisterBenchmark(measured.name.c_str(), guarded)->Unit(measured.unit)->UseRealTime();
}

void add_on_both_backends(const Case& measured) {
  for (const auto& [suffix, backend] : {std::pair{"/jit", sinter::Backend::Jit},
                                        std::pair{"/interpreter", sinter::Backend::Interpreter}}) {
    Case variant = measured;
    variant.name += suffix;
    variant.backend = backend;
    add(variant);
  }
}

int run_all(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return any_failed ? 1 : 0;
}

}  // namespace meter
