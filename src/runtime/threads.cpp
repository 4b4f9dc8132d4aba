#include "runtime/threads.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <sinter/engine.hpp>

#include "os/cgroup.hpp"
#include "os/cpus.hpp"
#include "os/fork.hpp"
#include "os/per_thread.hpp"
#include "os/process.hpp"
#include "os/threads.hpp"
#include "runtime/thread_supply.hpp"
#include "support/check.hpp"
#include "support/log.hpp"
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
[[gnu::constructor]] void watch_pool_forks() {
  os::at_fork(nullptr, nullptr, [] { pool_is_lost = pool_is_lost || !os::single_threaded(); });
}

#ifdef SINTER_HAVE_TBB
// oneTBB asks once for the CPUs of the main thread, and gives them to all of its workers.
int pool_size() {
  static std::atomic<int> size{0};
  if (size == 0) {
    const os::Unpinned main_thread(os::process_id());
    size = tbb::info::default_concurrency();
  }
  return size;
}
#endif

void check_count(const char* op, int count) {
  SINTER_CHECK(count >= 1 && count <= kMaxThreads, ValueError, "{}: {} threads; ask for 1 to {}",
               op, count, kMaxThreads);
}

}  // namespace

runtime::DefaultThreads runtime::default_threads() {
  if (const char* text = std::getenv("SINTER_NUM_THREADS"); text && *text) {
    int count = 0;
    const auto parsed = std::from_chars(text, text + std::strlen(text), count);
    SINTER_CHECK(*parsed.ptr == '\0' && count >= 1 && count <= kMaxThreads, ValueError,
                 "SINTER_NUM_THREADS: '{}' is not a number from 1 to {}", text, kMaxThreads);
    return {count, "by SINTER_NUM_THREADS"};
  }
  const int cpus = std::min(os::cpu_count(), kMaxThreads), quota = os::cpu_quota().value_or(cpus);
  if (quota < cpus) return {quota, format("by the cgroup's CPU quota, on {} CPUs", cpus)};
  return {cpus, "one for each CPU that this process may use"};
}

void set_num_threads(int count) {
  check_count("set_num_threads", count);
  chosen_count = count;
}

int num_threads() {
  if (int unset = 0; chosen_count == 0) {
    const auto [count, reason] = runtime::default_threads();
    if (chosen_count.compare_exchange_strong(unset, count))
      log_event("threads: {} ({})", count, reason);
  }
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
  static const int cpus = os::cpu_count();
  const int width = obtainable_threads(std::min(num_threads(), cpus));
  if (width == 1) {
    for (int worker = 0; worker < count; ++worker) work(context, worker);
    return;
  }
  auto& arena = os::PerThread<Arena>::mine().arena;
  const int slots = std::min(width, pool_size());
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
  {
    const os::Unpinned this_thread(os::thread_id());
    constexpr auto kOnAThreadIfThereIsOne = std::launch::async | std::launch::deferred;
    for (int worker = 1; worker < count; ++worker)
      others.push_back(std::async(kOnAThreadIfThereIsOne, work, context, worker));
  }
  work(context, 0);
  for (std::future<void>& other : others) other.get();
}
#endif

}  // namespace sinter
