// All that this folder's threads use to agree with each other. tests/schedules compiles the folder
// with a file of its own in place of this one, and so decides which thread runs at each step.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "support/tuning.hpp"

namespace sinter::graph {

template <class T>
using Atomic = std::atomic<T>;

/// Marks a step that other threads can tell from its neighbours, though it uses no Atomic.
inline void switch_point() {}

/// Waits for other threads: at first busy, then asleep.
template <class Condition>
void wait_until(Condition holds) {
  for (int turns = 0; !holds();) {
    if (turns == tuning::kBusyTurns) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    } else {
      ++turns;
      std::this_thread::yield();
    }
  }
}

}  // namespace sinter::graph
