// Intrusive reference counts.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

namespace sinter {

/// True until the process starts its second thread. A locked instruction costs as much as a
/// small kernel, so until then counts do without, as those of std::shared_ptr do.
inline bool single_threaded() {
#if __has_include(<sys/single_threaded.h>)
  // Beside a locked instruction a jump costs nothing, so the other way gets the straight path.
  return __builtin_expect(__libc_single_threaded != 0, 1);
#else
  return false;
#endif
}

/// Adds to `count` and returns the value it had.
template <class T>
T fetch_add(std::atomic<T>& count, std::type_identity_t<T> change) {
  if (!single_threaded()) return count.fetch_add(change, std::memory_order_acq_rel);
  const T before = count.load(std::memory_order_relaxed);
  count.store(before + change, std::memory_order_relaxed);
  return before;
}

/// The base of what a `Ref` points to. It is born with one reference.
struct Counted {
  mutable std::atomic<int64_t> references{1};

  void retain() const { fetch_add(references, 1); }
  /// Whether that was the last reference.
  bool drop() const { return fetch_add(references, -1) == 1; }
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
