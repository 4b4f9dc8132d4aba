#include "graph/lock.hpp"

#include <pthread.h>

#include <chrono>
#include <thread>

namespace sinter::graph {
namespace {

[[maybe_unused]] const int fork_hook =
    pthread_atfork(nullptr, nullptr, [] { ++process_generation; });

}  // namespace

void wait_a_little(int& turns) {
  constexpr int kBusyTurns = 200;
  if (turns == kBusyTurns) return std::this_thread::sleep_for(std::chrono::microseconds(50));
  ++turns;
  std::this_thread::yield();
}

}  // namespace sinter::graph
