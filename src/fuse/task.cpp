#include "fuse/task.hpp"

#include <atomic>
#include <cstring>

#include "native/policy.hpp"
#include "runtime/sharing.hpp"
#include "support/check.hpp"

namespace sinter::fuse {
namespace {

using product::Product;
using runtime::Launch;

// Like the functions that it calls, it returns whether all was native code.
bool run_uncounted(const Task& task, uint64_t* arguments, runtime::Faults& faults);

bool is_precompiled(const Task& task) {
  return std::holds_alternative<Product>(task.work) ||
         std::holds_alternative<procedure::Call>(task.work);
}

// Returns whether it was a library call.
bool run_precompiled(const Task& task, const uint64_t* arguments, runtime::Faults& faults) {
  if (const auto* product = std::get_if<Product>(&task.work))
    return product::run(*product, arguments);
  return procedure::run(std::get<procedure::Call>(task.work), arguments, faults);
}

double time_of(const Plan& plan) {
  double time = 0;
  for (const Task& task : plan.tasks)
    std::visit(
        [&](const auto& work) {
          if constexpr (requires { work.nanoseconds; }) time += work.nanoseconds;
        },
        task.work);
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

  // A band stops at a procedure that fails.
  bool run(const Series& series, int64_t band, runtime::Faults& faults) {
    bind(series, band);
    bool is_native = true;
    for (const Task& task : series.plan.tasks) {
      for (const int node : task.outputs)
        if (node + 1 < std::ssize(series.bytes)) allocate(series, node);
      is_native &= run_uncounted(task, arguments_.data(), faults);
      if (faults.bits) break;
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
bool run_pipeline(const Pipeline& pipeline, const uint64_t* arguments, runtime::Faults& faults) {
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
  procedure::FirstFailure failure;
  runtime::take_turns(count, threads, [&](auto for_each_band) {
    const ThreadLimit limit(threads > 1 ? 1 : num_threads());
    BandRunner runner(arguments);
    for_each_band([&](int64_t band) {
      const Series* series = pipeline.data();
      while (band >= count_of(*series)) band -= count_of(*series++);
      runtime::Faults own;
      if (!runner.run(*series, band, own)) is_native = false;
      if (own.bits) failure.note(own.values[0]);
    });
  });
  if (const std::optional<int64_t> place = failure.place()) {
    faults.bits = 1;
    faults.values[0] = *place;
  }
  return is_native;
}

class Replayer {
 public:
  Replayer(const Replay& replay, const uint64_t* whole)
      : replay_(replay), arguments_(whole, whole + replay.first_node) {
    arguments_.resize(replay.first_node + replay.bytes.size() + 1);
    for (const Task& task : replay.plan.tasks)
      for (const int node : task.outputs)
        if (replay.bytes[node] > 0)
          address_of(node) =
              reinterpret_cast<uintptr_t>(buffers_.emplace_back(replay.bytes[node]).data());
    for (const auto& [own, first, step] : replay.slices)
      arguments_[own] = whole[first.argument] + first.addend;
  }

  // It stops at the first fault.
  bool run(runtime::Faults& faults) {
    bool is_native = true;
    for (int64_t step = 0; step < replay_.steps; ++step) {
      int sites_before = 0;
      for (const Task& task : replay_.plan.tasks) {
        is_native &= run_uncounted(task, arguments_.data(), faults);
        if (faults.bits) return faults.first_site += sites_before, is_native;
        sites_before += static_cast<int>(task.sites.size());
      }
      for (const Replay::Slice& slice : replay_.slices) arguments_[slice.own] += slice.step;
      for (const Replay::State& state : replay_.states)
        std::swap(arguments_[state.argument], address_of(state.next));
    }
    for (const auto& [argument, next, last] : replay_.states)
      if (last >= 0) std::memcpy(memory_at(last), memory_at(argument), replay_.bytes[next]);
    return is_native;
  }

 private:
  uint64_t& address_of(int node) { return arguments_[replay_.first_node + node]; }
  void* memory_at(int argument) const { return reinterpret_cast<void*>(arguments_[argument]); }

  const Replay& replay_;
  runtime::PooledVector<uint64_t> arguments_;
  runtime::PooledVector<runtime::Buffer> buffers_;
};

bool run_uncounted(const Task& task, uint64_t* arguments, runtime::Faults& faults) {
  if (const auto* launch = std::get_if<Launch>(&task.work))
    return runtime::run_uncounted(*launch, arguments, 0, faults);
  if (const auto* pipeline = std::get_if<Pipeline>(&task.work))
    return run_pipeline(*pipeline, arguments, faults);
  if (const auto* replay = std::get_if<Replay>(&task.work))
    return Replayer(*replay, arguments).run(faults);
  run_precompiled(task, arguments, faults);
  return true;
}

}  // namespace

// Tiles and lanes are native code, but they are the interpreter's too where it is the backend.
void run_other(const Task& task, uint64_t* arguments, runtime::Faults& faults) {
  bool is_native = native::settled_policy().backend != Backend::Interpreter;
  if (is_precompiled(task)) {
    if (allocating("evaluate", [&] { return run_precompiled(task, arguments, faults); })) return;
  } else {
    is_native &= allocating("evaluate", [&] { return run_uncounted(task, arguments, faults); });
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
    } else if (auto* call = std::get_if<procedure::Call>(&task.work)) {
      seal(*call);
    } else if (auto* replay = std::get_if<Replay>(&task.work)) {
      seal(replay->plan, 1);
    } else {
      Pipeline& pipeline = std::get<Pipeline>(task.work);
      const bool is_one_band = pipeline.size() == 1 && pipeline[0].counts.empty();
      for (Series& series : pipeline) seal(series.plan, is_one_band ? factor : 1);
    }
  }
}

}  // namespace sinter::fuse
