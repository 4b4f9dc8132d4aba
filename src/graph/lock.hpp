// Locks for a few instructions' work, which a forked child does not inherit.
#pragma once

#include <atomic>
#include <cstdint>

#include "support/counted.hpp"

namespace sinter::graph {

/// Never 0, and different in a forked child. What a thread holds is marked with it, so a child sees
/// as free what was held by the threads that it does not have.
inline std::atomic<uint32_t> process_generation{1};

/// One turn of waiting for another thread: at first busy, then asleep.
void wait_a_little(int& turns);

class Lock {
 public:
  void lock() {
    if (single_threaded()) return;
    const uint32_t mine = process_generation.load(std::memory_order_relaxed);
    for (int turns = 0; holder_.exchange(mine, std::memory_order_acquire) == mine;)
      wait_a_little(turns);
  }
  void unlock() { holder_.store(0, std::memory_order_release); }

 private:
  std::atomic<uint32_t> holder_{0};
};

}  // namespace sinter::graph
