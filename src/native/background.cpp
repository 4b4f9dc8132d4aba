#include "native/background.hpp"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <sinter/engine.hpp>

#include "native/process.hpp"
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
  pid_t worker_in = 0;  // the process that has a thread at work; after a fork, not this one
  bool closed = false;
  Clock::time_point last_start = Clock::time_point::max();

  bool idle() const { return worker_in != getpid(); }
};

void* work(void*) {
  pthread_setname_np(pthread_self(), "sinter-compile");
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
  return nullptr;
}

// The program's signals are for its own threads. A new thread inherits the mask of its creator.
bool start_worker() {
  sigset_t all, callers;
  sigfillset(&all);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&all, fault);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, kStackSize);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  pthread_t thread;
  const bool started = pthread_create(&thread, &attributes, work, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  pthread_attr_destroy(&attributes);
  return started;
}

}  // namespace

bool run_in_background(std::function<void()> job) {
  Queue& queue = the<Queue>();
  const Lock lock = lock_state();
  if (queue.idle()) queue.jobs.clear();
  if (queue.closed || queue.jobs.size() == kMaxJobs) return false;
  queue.jobs.push_back(std::move(job));
  if (queue.idle() && start_worker()) queue.worker_in = getpid();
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
