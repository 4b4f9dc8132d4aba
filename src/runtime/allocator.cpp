#include "runtime/allocator.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <mutex>
#include <sinter/engine.hpp>

#include "support/check.hpp"
#include "support/per_thread.hpp"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(memory, bytes) (void)0
#define ASAN_UNPOISON_MEMORY_REGION(memory, bytes) (void)0
#endif

namespace sinter::runtime {
namespace {

constexpr size_t kLine = 64, kHugePage = size_t{2} << 20;
constexpr size_t kLargestLocal = size_t{256} << 10;
constexpr size_t kLocalLimit = size_t{4} << 20;
constexpr size_t kLargestBuffer = size_t{1} << 56;

std::atomic<size_t> pool_limit{size_t{512} << 20};

// Sixteen classes to each doubling, so at most a sixteenth of a block is wasted.
struct SizeClass {
  size_t index, bytes;
};

constexpr SizeClass class_of(size_t bytes) {
  const size_t last_line = (std::max(bytes, size_t{1}) - 1) / kLine;
  const size_t shift = std::max<size_t>(std::bit_width(last_line), 5) - 5;
  const size_t steps = last_line >> shift;
  return {16 * shift + steps, ((steps + 1) << shift) * kLine};
}

void* from_system(size_t bytes) {
  if (bytes < kHugePage) return std::aligned_alloc(kLine, bytes);
  void* mapped =
      mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const size_t skipped = -reinterpret_cast<uintptr_t>(mapped) % kHugePage;
  char* aligned = static_cast<char*>(mapped) + skipped;
  if (skipped) munmap(mapped, skipped);
  munmap(aligned + bytes, kHugePage - skipped);
  madvise(aligned, bytes, MADV_HUGEPAGE);
  return aligned;
}

void to_system(void* memory, size_t bytes) {
  ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
  if (bytes < kHugePage)
    std::free(memory);
  else
    munmap(memory, bytes);
}

// A block that is kept holds the link to the next.
struct FreeBlock {
  FreeBlock* next;
  size_t bytes;
};

FreeBlock* keep(void* memory, size_t bytes, FreeBlock* next) {
  ASAN_UNPOISON_MEMORY_REGION(memory, sizeof(FreeBlock));
  ASAN_POISON_MEMORY_REGION(static_cast<FreeBlock*>(memory) + 1, bytes - sizeof(FreeBlock));
  return new (memory) FreeBlock{next, bytes};
}

void release_all(FreeBlock* block) {
  while (block) {
    FreeBlock* next = block->next;
    to_system(block, block->bytes);
    block = next;
  }
}

// Small blocks stay with the thread that freed them, which needs no lock.
struct LocalPool {
  FreeBlock* free[class_of(kLargestLocal).index + 1]{};
  size_t bytes = 0;

  void clear() {
    for (FreeBlock*& list : free) release_all(std::exchange(list, nullptr));
    bytes = 0;
  }
};

// Large blocks are shared, most recently freed first.
class SharedPool {
 public:
  static SharedPool& instance() {
    static SharedPool& pool = *new SharedPool;
    return pool;
  }

  void* take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    for (FreeBlock** link = &first_; *link; link = &(*link)->next) {
      if ((*link)->bytes != bytes) continue;
      bytes_ -= bytes;
      return std::exchange(*link, (*link)->next);
    }
    return nullptr;
  }

  void give(void* memory, size_t bytes) {
    if (bytes > pool_limit) return to_system(memory, bytes);
    {
      const std::lock_guard lock(mutex_);
      first_ = keep(memory, bytes, first_);
      bytes_ += bytes;
    }
    trim(pool_limit);
  }

  void trim(size_t limit) {
    std::unique_lock lock(mutex_);
    FreeBlock** link = &first_;
    bytes_ = 0;
    for (int kept = 0; *link && kept < kMaxBlocks && bytes_ + (*link)->bytes <= limit; ++kept) {
      bytes_ += (*link)->bytes;
      link = &(*link)->next;
    }
    FreeBlock* oldest = std::exchange(*link, nullptr);
    lock.unlock();
    release_all(oldest);
  }

  size_t bytes() {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

 private:
  static constexpr int kMaxBlocks = 128;

  SharedPool() {
    const auto unlock = [] { instance().mutex_.unlock(); };
    pthread_atfork([] { instance().mutex_.lock(); }, unlock, unlock);
  }

  std::mutex mutex_;
  FreeBlock* first_ = nullptr;
  size_t bytes_ = 0;
};

[[gnu::noinline]] void* allocate_slowly(size_t wanted) {
  void* memory = nullptr;
  if (wanted <= kLargestBuffer) {
    const size_t bytes = class_of(wanted).bytes;
    if (bytes > kLargestLocal) memory = SharedPool::instance().take(bytes);
    if (!memory) memory = from_system(bytes);
    if (!memory) {
      empty_pool();
      memory = from_system(bytes);
    }
  }
  SINTER_CHECK(
      memory, LimitError,
      "out of memory: the system refused {} bytes; free some tensors or work in smaller pieces",
      wanted);
  return memory;
}

}  // namespace

void* allocate(size_t bytes) {
  void* memory = nullptr;
  if (bytes <= kLargestLocal) {
    LocalPool& pool = PerThread<LocalPool>::mine();
    if (FreeBlock*& list = pool.free[class_of(bytes).index]) {
      pool.bytes -= list->bytes;
      memory = std::exchange(list, list->next);
    }
  }
  if (!memory) memory = allocate_slowly(bytes);
  ASAN_POISON_MEMORY_REGION(memory, class_of(bytes).bytes);
  ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
  return memory;
}

void deallocate(void* memory, size_t bytes) noexcept {
  const SizeClass size = class_of(bytes);
  if (size.bytes > kLargestLocal) return SharedPool::instance().give(memory, size.bytes);
  LocalPool& pool = PerThread<LocalPool>::mine();
  const size_t limit = std::min(kLocalLimit, pool_limit.load(std::memory_order_relaxed));
  if (pool.bytes + size.bytes > limit) {
    // Starting over keeps sizes that are no longer used from filling the pool for good.
    pool.clear();
    if (size.bytes > limit) return to_system(memory, size.bytes);
  }
  pool.free[size.index] = keep(memory, size.bytes, pool.free[size.index]);
  pool.bytes += size.bytes;
}

}  // namespace sinter::runtime

namespace sinter {

using runtime::LocalPool;
using runtime::SharedPool;

void set_pool_limit(size_t bytes) {
  runtime::pool_limit = bytes;
  PerThread<LocalPool>::mine().clear();
  SharedPool::instance().trim(bytes);
}

size_t pooled_bytes() {
  return PerThread<LocalPool>::mine().bytes + SharedPool::instance().bytes();
}

void empty_pool() {
  PerThread<LocalPool>::mine().clear();
  SharedPool::instance().trim(0);
}

}  // namespace sinter
