#include "runtime/threads.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>
#include <sinter/engine.hpp>
#include <thread>

#include "runtime/thread_supply.hpp"
#include "support/alone.hpp"
#include "support/check.hpp"
#include "support/per_thread.hpp"
#include "support/tuning.hpp"

#ifdef SINTER_HAVE_TBB
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#else
#include <future>
#include <vector>
#endif

namespace sinter {
namespace {

constexpr int kMaxThreads = 1024;

#ifdef SINTER_HAVE_TBB
constexpr double kLeastToShare = tuning::kParallelTime;
#else
constexpr double kLeastToShare = tuning::kParallelTimeWithoutPool;
#endif

std::atomic<int> chosen_count{0};
std::atomic<int64_t> unshared_nanoseconds{0};
thread_local int scoped_limit = kMaxThreads;

// The pool's threads stay with the parent, and a child that waited for them would hang.
std::atomic<bool> pool_is_lost{false};
[[maybe_unused]] const int fork_hook =
    pthread_atfork(nullptr, nullptr, [] { pool_is_lost = pool_is_lost || !single_threaded(); });

// The whole CPUs that a container's quota amounts to.
int cpu_quota() {
  std::ifstream file("/sys/fs/cgroup/cpu.max");
  int64_t quota = 0, period = 0;
  if (!(file >> quota >> period) || quota <= 0 || period <= 0) return kMaxThreads;
  return static_cast<int>(std::min<int64_t>((quota + period - 1) / period, kMaxThreads));
}

int default_count() {
  if (const char* text = std::getenv("SINTER_NUM_THREADS"); text && *text) {
    int count = 0;
    const auto parsed = std::from_chars(text, text + std::strlen(text), count);
    SINTER_CHECK(*parsed.ptr == '\0' && count >= 1 && count <= kMaxThreads, ValueError,
                 "SINTER_NUM_THREADS: '{}' is not a number from 1 to {}", text, kMaxThreads);
    return count;
  }
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return cpu_quota();
  return std::min(CPU_COUNT(&allowed), cpu_quota());
}

void check_count(const char* op, int count) {
  SINTER_CHECK(count >= 1 && count <= kMaxThreads, ValueError, "{}: {} threads; ask for 1 to {}",
               op, count, kMaxThreads);
}

}  // namespace

void set_num_threads(int count) {
  check_count("set_num_threads", count);
  chosen_count = count;
}

int num_threads() {
  int unset = 0;
  if (chosen_count == 0) chosen_count.compare_exchange_strong(unset, default_count());
  return std::min(chosen_count.load(), scoped_limit);
}

ThreadLimit::ThreadLimit(int count) : previous_(scoped_limit) {
  check_count("ThreadLimit", count);
  scoped_limit = count;
}

ThreadLimit::~ThreadLimit() { scoped_limit = previous_; }

int runtime::threads_for(double nanoseconds) {
  if (nanoseconds < kLeastToShare || pool_is_lost) return 1;
  const int count =
      static_cast<int>(std::min<double>(num_threads(), 2 * nanoseconds / kLeastToShare));
  if (count == 1 || unshared_nanoseconds >= tuning::kPoolStartTime) return count;
  unshared_nanoseconds +=
      static_cast<int64_t>(std::min<double>(nanoseconds, tuning::kPoolStartTime));
  return unshared_nanoseconds >= tuning::kPoolStartTime ? count : 1;
}

#ifdef SINTER_HAVE_TBB
void runtime::run_workers(int count, void (*work)(void*, int), void* context) {
  // In an arena of its own a caller never queues behind another, and never picks up a task of the
  // user's while it waits for ours.
  struct Arena {
    std::unique_ptr<tbb::task_arena> arena;
  };
  static const int cpus = std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
  const int width = obtainable_threads(std::min(num_threads(), cpus));
  if (width == 1) {
    for (int worker = 0; worker < count; ++worker) work(context, worker);
    return;
  }
  auto& arena = PerThread<Arena>::mine().arena;
  const int slots = std::min(width, tbb::info::default_concurrency());
  if (!arena || arena->max_concurrency() != slots) arena = std::make_unique<tbb::task_arena>(slots);
  arena->execute([&] {
    tbb::task_group_context never_cancelled(tbb::task_group_context::isolated);
    tbb::parallel_for(
        0, count, [&](int worker) { work(context, worker); }, tbb::simple_partitioner(),
        never_cancelled);
  });
}
#else
void runtime::run_workers(int count, void (*work)(void*, int), void* context) {
  std::vector<std::future<void> > others;
  for (int worker = 1; worker < count; ++worker)
    others.push_back(std::async(std::launch::async | std::launch::deferred, work, context, worker));
  work(context, 0);
  for (std::future<void>& other : others) other.get();
}
#endif

}  // namespace sinter
