#include "fuse/task.hpp"

#include <atomic>

#include "native/policy.hpp"
#include "runtime/sharing.hpp"
#include "support/check.hpp"

namespace sinter::fuse {
namespace {

using product::Product;
using runtime::Launch;

double time_of(const Plan& plan) {
  double time = 0;
  for (const Task& task : plan.tasks)
    time += std::holds_alternative<Launch>(task.work) ? std::get<Launch>(task.work).nanoseconds
                                                      : std::get<Product>(task.work).nanoseconds;
  return time;
}

int64_t count_of(const Series& series) {
  int64_t count = 1;
  for (const int64_t own : series.counts) count *= own;
  return count;
}

// One thread's arguments and buffers.
class BandRunner {
 public:
  explicit BandRunner(const uint64_t* whole) : whole_(whole) {}

  /// Returns whether it was all native code.
  bool run(const Series& series, int64_t band) {
    bind(series, band);
    bool is_native = true;
    for (const Task& task : series.plan.tasks) {
      for (const int node : task.outputs)
        if (node + 1 < std::ssize(series.bytes)) allocate(series, node);
      runtime::Faults none;
      if (const auto* launch = std::get_if<Launch>(&task.work))
        is_native &= runtime::run_uncounted(*launch, arguments_.data(), 0, none);
      else
        product::run(std::get<Product>(task.work), arguments_.data());
      for (const int node : task.last_read) buffers_[node] = {};
    }
    return is_native;
  }

 private:
  void bind(const Series& series, int64_t band) {
    arguments_.assign(series.first_node + series.bytes.size() + 1, 0);
    buffers_.resize(series.bytes.size());
    for (const Series::Argument& argument : series.arguments)
      arguments_[argument.own] = whole_[argument.whole.argument] + argument.whole.addend;
    for (size_t loop = series.counts.size(); loop-- > 0; band /= series.counts[loop])
      for (const int64_t index = band % series.counts[loop];
           const Series::Argument& argument : series.arguments)
        arguments_[argument.own] += index * argument.steps[loop];
  }

  void allocate(const Series& series, int node) {
    buffers_[node] = runtime::Buffer(series.bytes[node]);
    arguments_[series.first_node + node] = reinterpret_cast<uintptr_t>(buffers_[node].data());
  }

  const uint64_t* whole_;
  runtime::PooledVector<uint64_t> arguments_;
  runtime::PooledVector<runtime::Buffer> buffers_;
};

// Threads share the bands, unless more of them could share each band.
bool run_pipeline(const Pipeline& pipeline, const uint64_t* arguments) {
  int64_t count = 0;
  double time = 0;
  for (const Series& series : pipeline) {
    count += count_of(series);
    time += static_cast<double>(count_of(series)) * time_of(series.plan);
  }
  int threads = count == 1 ? 1 : runtime::threads_for(time);
  if (count < 2 * int64_t{threads} && count % threads != 0 &&
      runtime::threads_for(time / static_cast<double>(count)) >= std::min<int64_t>(count, threads))
    threads = 1;
  std::atomic<bool> is_native = true;
  runtime::take_turns(count, threads, [&](auto for_each_band) {
    const ThreadLimit limit(threads > 1 ? 1 : num_threads());
    BandRunner runner(arguments);
    for_each_band([&](int64_t band) {
      const Series* series = pipeline.data();
      while (band >= count_of(*series)) band -= count_of(*series++);
      if (!runner.run(*series, band)) is_native = false;
    });
  });
  return is_native;
}

}  // namespace

// Tiles are native code, but they are the interpreter's too where it is the backend.
void run_other(const Task& task, uint64_t* arguments) {
  bool is_native = native::settled_policy().backend != Backend::Interpreter;
  if (const auto* product = std::get_if<Product>(&task.work)) {
    if (allocating("evaluate", [&] { return product::run(*product, arguments); })) return;
  } else {
    is_native &= allocating("evaluate",
                            [&] { return run_pipeline(std::get<Pipeline>(task.work), arguments); });
  }
  count(is_native ? Counter::JitLaunches : Counter::InterpreterLaunches);
}

void seal(Plan& plan, double factor) {
  for (Task& task : plan.tasks) {
    if (auto* launch = std::get_if<Launch>(&task.work)) {
      for (runtime::Sweep& sweep : launch->sweeps) {
        sweep.nanoseconds *= factor;
        sweep.bytes *= factor;
      }
      seal(*launch);
    } else if (auto* product = std::get_if<Product>(&task.work)) {
      seal(*product);
    } else {
      Pipeline& pipeline = std::get<Pipeline>(task.work);
      const bool is_one_band = pipeline.size() == 1 && pipeline[0].counts.empty();
      for (Series& series : pipeline) seal(series.plan, is_one_band ? factor : 1);
    }
  }
}

}  // namespace sinter::fuse
