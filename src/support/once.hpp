#pragma once

#include <atomic>

namespace sinter {

/// What `slot` points to, which the first caller fills from `make()`, a unique_ptr. It takes no
/// lock that a fork could leave held; the price is that racing threads may each call `make`.
template <class T, class Make>
T& fill_once(std::atomic<T*>& slot, Make make) {
  T* present = slot.load(std::memory_order_acquire);
  if (present) return *present;
  auto made = make();
  return slot.compare_exchange_strong(present, made.get()) ? *made.release() : *present;
}

}  // namespace sinter
