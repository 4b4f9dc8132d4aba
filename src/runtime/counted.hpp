// Intrusive reference counts.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "runtime/alone.hpp"

namespace sinter {

/// `fetch_add`, as a call. Counts are changed in so many places that each should be short.
[[gnu::noinline]] inline int64_t add_among_threads(std::atomic<int64_t>& count,
                                                   int64_t change) noexcept {
  return fetch_add(count, change);
}

[[gnu::always_inline]] inline int64_t add_to_count(std::atomic<int64_t>& count, int64_t change) {
  if (!os::single_threaded()) return add_among_threads(count, change);
  const int64_t before = count.load(std::memory_order_relaxed);
  count.store(before + change, std::memory_order_relaxed);
  return before;
}

/// The base of what a `Ref` points to. It is born with one reference.
struct Counted {
  mutable std::atomic<int64_t> references{1};

  void retain() const { add_to_count(references, 1); }
  /// Whether that was the last reference.
  bool drop() const { return add_to_count(references, -1) == 1; }
};

/// Shares a `Counted`. The last reference calls `destroy(T*)`, found by the type's namespace.
template <class T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(T* shared) : object_(shared) {
    if (object_) object_->retain();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(other.leak()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ && object_->drop()) destroy(object_);
  }

  /// Takes over a reference that the caller holds.
  static Ref adopt(T* object) {
    Ref ref;
    ref.object_ = object;
    return ref;
  }
  /// Hands the reference to the caller.
  T* leak() { return std::exchange(object_, nullptr); }

  T* get() const { return object_; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_ = nullptr;
};

}  // namespace sinter
