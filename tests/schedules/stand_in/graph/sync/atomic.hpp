// Takes the place of src/graph/sync/atomic.hpp, so that every atomic step is a point where the
// scheduler may change threads.
#pragma once

#include <atomic>

#include "runtime/counted.hpp"
#include "schedules/scheduler.hpp"

namespace sinter::graph {

inline void switch_point() { test::before_long_step(); }

template <class T>
class Atomic {
 public:
  constexpr explicit Atomic(T value) : value_(value) {}

  // The value, once the scheduler has let this thread go on.
  std::atomic<T>& turn() const {
    test::before_step();
    return value_;
  }

#define SINTER_STEP(name)                                      \
  template <class... Arguments>                                \
  auto name(Arguments&&... arguments) const {                  \
    return turn().name(std::forward<Arguments>(arguments)...); \
  }
  SINTER_STEP(load)
  SINTER_STEP(store)
  SINTER_STEP(exchange)
  SINTER_STEP(compare_exchange_weak)
  SINTER_STEP(compare_exchange_strong)
#undef SINTER_STEP

  operator T() const { return load(); }
  void operator=(T value) { store(value); }
  T operator++() { return ++turn(); }
  T operator--() { return --turn(); }

 private:
  mutable std::atomic<T> value_;
};

template <class T>
T fetch_add(Atomic<T>& count, std::type_identity_t<T> change) {
  return sinter::fetch_add(count.turn(), change);
}

template <class T>
bool try_to_replace(Atomic<T>& word, std::type_identity_t<T> before, std::type_identity_t<T> next) {
  return word.compare_exchange_strong(before, next);
}

template <class Condition>
void wait_until(Condition holds) {
  while (!holds()) test::let_others_run();
}

}  // namespace sinter::graph
