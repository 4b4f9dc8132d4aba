// What each thread is in the middle of, so that a writer or a fork can wait for it to finish.
// See "Sections and flights" in docs/concurrency.md.
#pragma once

#include <algorithm>
#include <cstdint>

#include "graph/sync/atomic.hpp"
#include "os/per_thread.hpp"
#include "runtime/counted.hpp"

namespace sinter::graph {

struct Storage;

/// Work that a forked child could not take up halfway. A fork waits for the sections that have
/// begun, and keeps new ones waiting. They nest, and run none of the user's code.
class Section {
 public:
  Section() : Section(kInside) {}
  ~Section() {
    if (!mine_) return;
    mine_->doing.store(0, std::memory_order_release);
    mine_->ended.store(mine_->ended.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }
  Section(const Section&) = delete;
  Section& operator=(const Section&) = delete;

  static void before_fork();
  static void after_fork_in_parent();
  static void after_fork_in_child();

 protected:
  static constexpr uint64_t kInside = 1;

  struct Activity {
    Atomic<uint64_t> doing{0};  ///< kInside, and a bit for each storage that a kernel may read
    Atomic<uint64_t> ended{0};  ///< sections, so far
  };

  explicit Section(uint64_t doing) {
    if (os::single_threaded()) return;
    Activity& activity = os::PerThread<Activity>::mine();
    if (activity.doing.load(std::memory_order_relaxed)) return;
    mine_ = &activity;
    mine_->doing.store(doing, std::memory_order_relaxed);
    if (Solitude::is_mine()) return;
    mine_->doing.exchange(doing);
    if (forks_waiting.load() > 0) [[unlikely]]
      let_forks_pass(doing);
  }

  Activity* mine_ = nullptr;  ///< null if there is nobody to tell

 private:
  void let_forks_pass(uint64_t doing);

  static inline Atomic<int> forks_waiting{0};
};

/// The section from before a thread resolves its first token until its kernels have run. Meanwhile
/// the thread waits for no claim. It is never inside another section.
class Flight : Section {
 public:
  Flight() : Section(~uint64_t{0}) {}

  static uint64_t bit_of(const Storage* storage) {
    const uint64_t hash = reinterpret_cast<uintptr_t>(storage) * 0x9e3779b97f4a7c15 >> 58;
    return std::max(uint64_t{1} << hash, kInside << 1);
  }

  /// Once every token is resolved: only storages with these bits are read.
  void narrow(uint64_t bits) {
    if (mine_) mine_->doing.store(kInside | bits, std::memory_order_release);
  }

  /// Returns when the flights that may be reading `storage` now have ended.
  static void wait_for_readers(const Storage& storage);
};

}  // namespace sinter::graph
