// Keeps a write from reaching a kernel that another thread is running on the old values.
//
// Eagerly, `y = x * 2` is done before `x` is next written, so one thread may write `x` while
// another evaluates `y`. A writer first moves the readers to a snapshot, and then waits for those
// that had found the original already.
#pragma once

#include <atomic>
#include <cstdint>

#include "graph/lock.hpp"
#include "support/per_thread.hpp"

namespace sinter::graph {

struct Storage;

/// Lives from before this thread resolves its first token until its kernels have run. Meanwhile the
/// thread must wait for no other's evaluation, and run none of the user's code.
class InFlight {
 public:
  InFlight() : state_(single_threaded() ? nullptr : &PerThread<State>::mine()) {
    if (!state_) return;
    state_->generation.store(process_generation.load(std::memory_order_relaxed),
                             std::memory_order_relaxed);
    state_->reading.exchange(~uint64_t{0});
  }
  ~InFlight() {
    if (!state_) return;
    state_->reading.store(0, std::memory_order_release);
    state_->flights.store(state_->flights.load(std::memory_order_relaxed) + 1,
                          std::memory_order_release);
  }
  InFlight(const InFlight&) = delete;
  InFlight& operator=(const InFlight&) = delete;

  /// Others may as well wait for a kernel this short, whatever it reads.
  static constexpr double kBriefNanoseconds = 1000;

  static uint64_t bit_of(const Storage* storage) {
    return uint64_t{1} << (reinterpret_cast<uintptr_t>(storage) * 0x9e3779b97f4a7c15 >> 58);
  }

  /// Once every token is resolved: only storages with these bits are read.
  void narrow(uint64_t bits) {
    if (state_) state_->reading.store(bits, std::memory_order_release);
  }

  /// Returns when the flights that may be reading `storage` now have ended.
  static void wait_for_readers(const Storage* storage) {
    PerThread<State>::for_each([bit = bit_of(storage)](const State& other) {
      const uint64_t flight = other.flights;
      for (int turns = 0; (other.reading & bit) && other.flights == flight &&
                          other.generation == process_generation;)
        wait_a_little(turns);
    });
  }

 private:
  struct State {
    std::atomic<uint64_t> reading{0}, flights{0};
    std::atomic<uint32_t> generation{0};
  };
  State* state_;
};

}  // namespace sinter::graph
