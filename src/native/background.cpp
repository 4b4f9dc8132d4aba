#include "native/background.hpp"

#include <deque>
#include <sinter/engine.hpp>

#include "native/process.hpp"
#include "os/process.hpp"
#include "os/threads.hpp"
#include "profile/span.hpp"

namespace sinter {
namespace native {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMaxJobs = 256;
constexpr size_t kStackSize = size_t{8} << 20;
// At exit, jobs still start for kLastStarts, and the last one has until kLastFinish. So each run of
// a short program adds at least one kernel to the disk cache.
constexpr auto kLastStarts = 100ms, kLastFinish = 2000ms;

struct Queue {
  std::deque<std::function<void()>> jobs;
  int worker_in = 0;  // the process that has a thread at work; after a fork, not this one
  bool closed = false;
  Clock::time_point last_start = Clock::time_point::max();

  bool idle() const { return worker_in != os::process_id(); }
};

void work() {
  os::name_this_thread("sinter-compile");
  Queue& queue = the<Queue>();
  Lock lock = lock_state();
  do {
    std::function<void()> job = std::move(queue.jobs.front());
    queue.jobs.pop_front();
    lock.unlock();
    job();
    job = nullptr;
    lock.lock();
  } while (!queue.jobs.empty() && Clock::now() < queue.last_start);
  queue.worker_in = 0;
  announce_change();
}

}  // namespace

bool run_in_background(std::function<void()> job) {
  Queue& queue = the<Queue>();
  const Lock lock = lock_state();
  if (queue.idle()) queue.jobs.clear();
  if (queue.closed || queue.jobs.size() == kMaxJobs) return false;
  queue.jobs.push_back(std::move(job));
  if (queue.idle() && os::start_background_thread(kStackSize, work))
    queue.worker_in = os::process_id();
  return !queue.idle();
}

// A compile that outlasts the wait is harmless: neither this folder nor the plugin has static
// destructors.
void wind_down_background(bool outlives_process) {
  Queue& queue = the<Queue>();
  Lock lock = lock_state();
  const Clock::time_point now = Clock::now();
  queue.closed = true;
  queue.last_start = outlives_process ? now + kLastStarts : now;
  wait_for(
      lock, [&] { return queue.idle(); }, now + (outlives_process ? kLastFinish : kLastStarts));
}

}  // namespace native

void wait_for_compiles() {
  const profile::Span span(native::kWaitingForCompiler);
  const auto& queue = native::the<native::Queue>();
  native::Lock lock = native::lock_state();
  native::wait_for(lock, [&] { return queue.idle(); });
}

}  // namespace sinter
