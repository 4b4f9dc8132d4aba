// Locks whose holders wait for nothing else, and which a forked child never finds held.
#pragma once

#include "graph/sync/section.hpp"

namespace sinter::graph {

class Lock {
  friend class Locked;
  Atomic<bool> held_{false};
};

class Locked {
 public:
  explicit Locked(Lock& lock) : held_(lock.held_) {
    if (!os::single_threaded()) take();
  }
  ~Locked() { held_.store(false, std::memory_order_release); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  [[gnu::noinline]] void take() {
    wait_until([this] {
      return !held_.load(std::memory_order_acquire) && try_to_replace(held_, false, true);
    });
  }

  Section section_;
  Atomic<bool>& held_;
};

}  // namespace sinter::graph
