#pragma once

#include <pthread.h>

#include <atomic>

namespace sinter {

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

  static pthread_key_t exit_key() {
    static const pthread_key_t key = [] {
      pthread_key_t created;
      pthread_key_create(&created, [](void* slot) {
        current = nullptr;
        static_cast<Slot*>(slot)->taken = false;
      });
      return created;
    }();
    return key;
  }

  static inline std::atomic<Slot*> first{nullptr};
  [[gnu::tls_model("initial-exec")]] static inline thread_local Slot* current = nullptr;
};

}  // namespace sinter
