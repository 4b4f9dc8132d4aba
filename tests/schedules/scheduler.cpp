#include "schedules/scheduler.hpp"

#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <thread>

#include "os/fork.hpp"
#include "support/random.hpp"

namespace sinter::test {
namespace {

constexpr int kTurnsOfADeadlock = 100'000;
constexpr unsigned kHangSeconds = 60;

[[noreturn]] void give_up(const char* reason) {
  std::fprintf(stderr, "%s\n", reason);
  std::abort();
}

// The thread at the front of the queue runs. Now and then it goes to the back, where it stands
// still while the others do whole statements, or another one jumps to the front. Most races need
// only a few such switches, and then one thread left undisturbed, so most schedules have only a
// few.
class Scheduler {
 public:
  Scheduler(uint64_t seed, size_t threads)
      : random_(seed),
        steps_per_switch_(random_.one_of({3, 10, 30, 100, 300})),
        switches_left_(random_.one_of({1, 2, 3, INT_MAX})),
        stall_percent_(random_.one_of({0, 30, 70})),
        turns_(threads) {
    for (sem_t& turn : turns_) {
      sem_init(&turn, 0, 0);
      queue_.push_back(&turn);
    }
    random_.shuffle(queue_);
    sem_post(queue_.front());
  }

  void begin(size_t thread) { wait_for(&turns_[thread]); }

  void step() {
    if (switches_left_ == 0 || random_.below(steps_per_switch_) > 0) return;
    --switches_left_;
    reorder([&] {
      if (random_.percent(50)) return to_the_back();
      const auto chosen = queue_.begin() + random_.below(std::ssize(queue_));
      std::rotate(queue_.begin(), chosen, chosen + 1);
    });
  }

  void long_step() {
    if (random_.percent(stall_percent_)) reorder([&] { to_the_back(); });
  }

  void wait() {
    if (++idle_turns_ > kTurnsOfADeadlock) give_up("the threads wait for each other");
    reorder([&] { to_the_back(); });
  }

  void end() {
    queue_.pop_front();
    if (!queue_.empty()) sem_post(queue_.front());
  }

 private:
  static void wait_for(sem_t* turn) {
    while (sem_wait(turn) != 0) {
    }
  }

  void to_the_back() { std::rotate(queue_.begin(), queue_.begin() + 1, queue_.end()); }

  template <class Change>
  void reorder(Change change) {
    sem_t* const mine = queue_.front();
    change();
    if (queue_.front() == mine) return;
    sem_post(queue_.front());
    wait_for(mine);
  }

  Random random_;
  int steps_per_switch_, switches_left_, stall_percent_;
  int idle_turns_ = 0;
  std::vector<sem_t> turns_;
  std::deque<sem_t*> queue_;
};

thread_local Scheduler* scheduler = nullptr;
bool is_child = false;

// The library's own handlers have switch points, so this one comes before them.
[[gnu::constructor(os::kForkPool - 1)]] void stop_scheduling_in_children() {
  pthread_atfork(nullptr, nullptr, [] { is_child = true; });
}

}  // namespace

void run_scheduled(uint64_t seed, const Threads& threads) {
  Scheduler shared(seed, threads.size());
  std::vector<std::jthread> running;
  for (size_t i = 0; i < threads.size(); ++i)
    running.emplace_back([&, i] {
      shared.begin(i);
      scheduler = &shared;
      threads[i]();
      scheduler = nullptr;
      shared.end();
    });
}

void run_freely(const Threads& threads) {
  const std::vector<std::jthread> running(threads.begin(), threads.end());
}

void before_step() {
  if (scheduler && !is_child) scheduler->step();
}

void before_long_step() {
  if (scheduler && !is_child) scheduler->long_step();
}

void let_others_run() {
  if (is_child) give_up("a forked child waits for a thread that it does not have");
  if (scheduler) return scheduler->wait();
  std::this_thread::yield();
}

bool holds_in_child(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(kHangSeconds);
    _exit(check() ? 0 : 1);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace sinter::test
