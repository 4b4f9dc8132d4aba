#pragma once

#include <pthread.h>

#include <atomic>

namespace sinter::os {

/// One `T` for each running thread. A thread that ends leaves its `T`, as it is, to the next new
/// thread. None is ever destroyed, so unlike a thread_local it is safe to use from the destructors
/// of statics and of other thread_locals.
template <class T>
class PerThread {
 public:
  static T& mine() {
    if (!current) [[unlikely]]
      return claim()->value;
    return current->value;
  }

  template <class Visit>
  static void for_each(Visit visit) {
    for (Slot* slot = first.load(); slot; slot = slot->next) visit(slot->value);
  }

 private:
  struct alignas(64) Slot {
    T value{};
    std::atomic<bool> taken{true};
    Slot* next = nullptr;
  };

  [[gnu::noinline]] static Slot* claim() {
    Slot* slot = first.load();
    while (slot && slot->taken.exchange(true)) slot = slot->next;
    if (!slot) {
      slot = new Slot;
      slot->next = first.load();
      while (!first.compare_exchange_weak(slot->next, slot)) {
      }
    }
    pthread_setspecific(exit_key(), slot);
    return current = slot;
  }

  // A child that is forked meanwhile would wait for the guard of a static, but not for this.
  static pthread_key_t exit_key() {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static pthread_key_t key;
    pthread_once(&once, [] {
      pthread_key_create(&key, [](void* slot) {
        current = nullptr;
        static_cast<Slot*>(slot)->taken = false;
      });
    });
    return key;
  }

  static inline std::atomic<Slot*> first{nullptr};
  [[gnu::tls_model("initial-exec")]] static inline thread_local Slot* current = nullptr;
};

}  // namespace sinter::os
