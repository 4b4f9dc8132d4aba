// Atomic steps that take no locked instruction while one thread alone uses tensors.
// See "While one thread is alone" in docs/concurrency.md.
#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>

#include "os/threads.hpp"

namespace sinter {

/// In a process with several threads, the first to ask is alone until a second one asks.
class Solitude {
 public:
  /// The answer may be outdated at once. But what this thread has stored before a yes is seen by
  /// the thread that ends its solitude.
  [[gnu::always_inline]] static bool is_mine() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return is_first() && !has_ended.load(std::memory_order_relaxed);
  }

  /// Calls `plain`, which must be brief, if no other thread can take a step meanwhile; and else
  /// `locked`.
  template <class Plain, class Locked>
  [[gnu::always_inline]] static auto step(Plain plain, Locked locked) {
    if (os::single_threaded()) return plain();
    if (!is_first()) return locked();
    is_in_a_step.store(true, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    const auto result = has_ended.load(std::memory_order_relaxed) ? locked() : plain();
    is_in_a_step.store(false, std::memory_order_release);
    return result;
  }

 private:
  enum class Arrival : uint8_t { NotYet, First, Later };

  [[gnu::always_inline]] static bool is_first() {
    return arrival == Arrival::First || (arrival == Arrival::NotYet && arrive());
  }
  /// Returns whether this thread is the first.
  [[gnu::cold]] static bool arrive() noexcept;

  [[gnu::tls_model("initial-exec")]] static inline thread_local Arrival arrival = Arrival::NotYet;
  alignas(64) static inline std::atomic<bool> is_in_a_step{false};
  alignas(64) static inline std::atomic<bool> has_ended{false};
};

/// Adds to `count` and returns the value it had.
template <class T>
[[gnu::always_inline]] inline T fetch_add(std::atomic<T>& count, std::type_identity_t<T> change) {
  const auto plain = [&] {
    const T before = count.load(std::memory_order_acquire);
    count.store(before + change, std::memory_order_release);
    return before;
  };
  return Solitude::step(plain, [&] { return count.fetch_add(change, std::memory_order_acq_rel); });
}

/// Sets `word` to `next` if it still is `before`, which this thread has just read from it.
template <class T>
[[gnu::always_inline]] inline bool try_to_replace(std::atomic<T>& word,
                                                  std::type_identity_t<T> before,
                                                  std::type_identity_t<T> next) {
  return Solitude::step(
      [&] { return word.store(next, std::memory_order_release), true; },
      [&] { return word.compare_exchange_strong(before, next, std::memory_order_acq_rel); });
}

}  // namespace sinter
