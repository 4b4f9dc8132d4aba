// What keeps this folder's state sound across threads, fork and exit.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>

#include "support/once.hpp"

namespace sinter::native {

/// The process's one `T`. It is never destroyed, so threads and static destructors can rely on it.
template <class T>
T& the() {
  static std::atomic<T*> instance{nullptr};
  return fill_once(instance, [] { return std::make_unique<T>(); });
}

using Lock = std::unique_lock<std::mutex>;
using Clock = std::chrono::steady_clock;

/// Guards all shared state of this folder. It is never held over a compile or a file operation,
/// and a launch whose kernel is known does not take it.
[[nodiscard]] Lock lock_state();
/// Waits until `done()`, asking after each `announce_change`. Returns false if time ran out.
bool wait_for(Lock& lock, const std::function<bool()>& done,
              Clock::time_point deadline = Clock::time_point::max());
void announce_change();

/// Permission to be inside the compiler. Turns for one subject come one after another, and a fork
/// waits for all of them, since the child would inherit LLVM halfway through a change.
class CompilerTurn {
 public:
  explicit CompilerTurn(const void* subject);
  ~CompilerTurn();
  CompilerTurn(const CompilerTurn&) = delete;
  CompilerTurn& operator=(const CompilerTurn&) = delete;

 private:
  const void* subject_;
};

/// Whether this process comes from a fork that gave up waiting for a CompilerTurn.
bool forked_inside_compiler();

}  // namespace sinter::native
