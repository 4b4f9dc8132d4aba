#include "native/process.hpp"

#include <algorithm>
#include <condition_variable>
#include <vector>

#include "native/policy.hpp"
#include "os/fork.hpp"

namespace sinter::native {
namespace {

// The compile may itself be waiting for a lock of the forking thread's, such as the loader's.
constexpr std::chrono::seconds kForkPatience{5};

struct Process {
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<const void*> turns;
  int forks_waiting = 0;
  bool forked_inside_compiler = false;
};

void before_fork() {
  Process& process = the<Process>();
  Lock lock = lock_state();
  ++process.forks_waiting;
  wait_for(lock, [&] { return process.turns.empty(); }, Clock::now() + kForkPatience);
  lock.release();
}

void after_fork_in_parent() {
  Process& process = the<Process>();
  --process.forks_waiting;
  process.mutex.unlock();
  announce_change();
}

void after_fork_in_child() {
  Process& process = the<Process>();
  process.forks_waiting = 0;
  process.forked_inside_compiler |= !process.turns.empty();
  process.turns.clear();
  // The old one still counts the parent's waiting threads, and destroying it would wait for them.
  std::construct_at(&process.changed);
  // Compiles that were queued stay with the parent, so kernels have to ask again.
  renew_policy();
  process.mutex.unlock();
}

[[gnu::constructor(os::kForkCompiler)]] void watch_forks() {
  os::at_fork(before_fork, after_fork_in_parent, after_fork_in_child);
}

}  // namespace

Lock lock_state() { return Lock(the<Process>().mutex); }

bool wait_for(Lock& lock, const std::function<bool()>& done, Clock::time_point deadline) {
  return the<Process>().changed.wait_until(lock, deadline, done);
}

void announce_change() { the<Process>().changed.notify_all(); }

CompilerTurn::CompilerTurn(const void* subject) : subject_(subject) {
  Process& process = the<Process>();
  Lock lock = lock_state();
  wait_for(lock,
           [&] { return !process.forks_waiting && !std::ranges::count(process.turns, subject); });
  process.turns.push_back(subject);
}

CompilerTurn::~CompilerTurn() {
  const Lock lock = lock_state();
  std::erase(the<Process>().turns, subject_);
  announce_change();
}

bool forked_inside_compiler() { return the<Process>().forked_inside_compiler; }

}  // namespace sinter::native
