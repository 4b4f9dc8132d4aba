#include "profile/listeners.hpp"

#include <memory>
#include <mutex>
#include <ostream>
#include <sinter/profile.hpp>

#include "os/fork.hpp"
#include "os/per_thread.hpp"
#include "profile/table.hpp"
#include "profile/whole_process.hpp"
#include "support/check.hpp"

namespace sinter {
namespace profile {
namespace {

// Unlike a pthread_t, it does not pass to a new thread when this one ends.
uint64_t thread_number() {
  static constinit std::atomic<uint64_t> threads{0};
  [[gnu::tls_model("initial-exec")]] static thread_local uint64_t mine = 0;
  if (mine == 0) mine = ++threads;
  return mine;
}

struct Listener {
  uint64_t thread = thread_number();
  Table table;
  Listener* next = nullptr;
};

// The listeners of one thread. Only threads that are watched take the lock.
struct Listeners {
  std::atomic<Listener*> first{nullptr};
};

// It guards the lists and all that they hold. Nothing here has a destructor, since threads and the
// destructors of statics may still compute at exit.
constinit std::mutex mutex;
constinit std::atomic<WholeProcess*> whole_process{nullptr};

void after_fork_in_child() {
  if (WholeProcess* process = whole_process) process->start_again_in_child();
  mutex.unlock();
}

[[gnu::constructor(os::kForkProfile)]] void start_profiling() {
  os::at_fork([] { mutex.lock(); }, [] { mutex.unlock(); }, after_fork_in_child);
  whole_process = WholeProcess::from_environment().release();
  if (whole_process) ++listener_count;
}

// This runs later than atexit would: after the destructors of the program's statics.
[[gnu::destructor(os::kForkProfile)]] void finish_profiling() {
  if (!whole_process) return;
  std::unique_lock lock(mutex);
  const std::unique_ptr<WholeProcess> process(whole_process.exchange(nullptr));
  lock.unlock();
  process->report();
}

}  // namespace

bool is_thread_watched() {
  try {
    return whole_process || os::PerThread<Listeners>::mine().first;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

void record(const Event& event) {
  const std::lock_guard lock(mutex);
  try {
    if (WholeProcess* process = whole_process) process->add(event);
    for (Listener* each = os::PerThread<Listeners>::mine().first; each; each = each->next)
      if (each->thread == thread_number()) each->table.add(event);
  } catch (const std::bad_alloc&) {
    // The work itself has succeeded, and must not fail for being timed.
  }
}

}  // namespace profile

struct Profile::State : profile::Listener {
  profile::Listeners& list = os::PerThread<profile::Listeners>::mine();
};

Profile::Profile() : state_(allocating("Profile", [] { return new State; })) {
  const std::lock_guard lock(profile::mutex);
  state_->next = state_->list.first.exchange(state_);
  ++profile::listener_count;
}

Profile::~Profile() {
  const std::unique_ptr<State> state(state_);
  const std::lock_guard lock(profile::mutex);
  --profile::listener_count;
  if (state->list.first == state_) state->list.first = state->next;
  for (profile::Listener* each = state->list.first; each; each = each->next)
    if (each->next == state_) each->next = state->next;
}

// The stream is the user's code, which may itself compute, so it is written outside the lock.
std::ostream& operator<<(std::ostream& out, const Profile& profile) {
  return out << allocating("Profile", [&] {
           const std::lock_guard lock(profile::mutex);
           return profile.state_->table.text();
         });
}

}  // namespace sinter
