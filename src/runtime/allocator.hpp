// Memory for tensors and graph nodes. What is freed is kept for reuse, up to a limit, so a steady
// loop neither calls malloc nor takes page faults.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "os/per_thread.hpp"
#include "runtime/local_pool.hpp"

namespace sinter::runtime {

inline constexpr size_t kDefaultPoolLimit = size_t{512} << 20;

/// Where a test has set it, this is told the size of each block that is asked of the system, and
/// minus the size of each that goes back. With a pool limit of 0, that is every block.
inline void (*block_observer)(ptrdiff_t bytes) = nullptr;

void* allocate_slowly(size_t wanted);
void deallocate_slowly(void* memory, SizeClass size) noexcept;

/// Aligned to a cache line. Throws LimitError if the system has no more.
inline void* allocate(size_t bytes) {
  void* memory =
      bytes <= kLargestLocal ? os::PerThread<LocalPool>::mine().take(class_of(bytes)) : nullptr;
  if (!memory) [[unlikely]]
    memory = allocate_slowly(bytes);
  ASAN_POISON_MEMORY_REGION(memory, class_of(bytes).bytes);
  ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
  return memory;
}

inline void deallocate(void* memory, size_t bytes) noexcept {
  const SizeClass size = class_of(bytes);
  LocalPool& pool = os::PerThread<LocalPool>::mine();
  if (bytes > kLargestLocal || pool.bytes + size.bytes > pool.limit) [[unlikely]]
    return deallocate_slowly(memory, size);
  pool.give(memory, size);
}

/// Derive from this to be allocated from the pool.
struct Pooled {
  static void* operator new(size_t bytes) { return allocate(bytes); }
  static void operator delete(void* memory, size_t bytes) { deallocate(memory, bytes); }
};

template <class T>
struct PoolAllocator {
  using value_type = T;

  PoolAllocator() = default;
  template <class Other>
  explicit PoolAllocator(const PoolAllocator<Other>&) {}

  T* allocate(size_t count) { return static_cast<T*>(runtime::allocate(sizeof(T[1]) * count)); }
  void deallocate(T* items, size_t count) { runtime::deallocate(items, sizeof(T[1]) * count); }
  bool operator==(const PoolAllocator&) const = default;
};

template <class T>
using PooledVector = std::vector<T, PoolAllocator<T>>;

class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t bytes) : data_(static_cast<char*>(allocate(bytes))), bytes_(bytes) {}
  Buffer(Buffer&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), bytes_(other.bytes_) {}
  Buffer& operator=(Buffer other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Buffer() {
    if (data_) deallocate(data_, bytes_);
  }

  char* data() const { return data_; }

 private:
  char* data_ = nullptr;
  size_t bytes_ = 0;
};

}  // namespace sinter::runtime
