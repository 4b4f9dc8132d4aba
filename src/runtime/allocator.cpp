#include "runtime/allocator.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <mutex>
#include <sinter/engine.hpp>

#include "os/fork.hpp"
#include "os/memory.hpp"
#include "os/per_thread.hpp"
#include "support/check.hpp"

namespace sinter::runtime {
namespace {

constexpr size_t kLargestBuffer = size_t{1} << 56;
constexpr size_t kLocalLimit = size_t{4} << 20;

std::atomic<size_t> pool_limit{kDefaultPoolLimit};

void* from_system(size_t bytes) {
  if (block_observer) block_observer(static_cast<ptrdiff_t>(bytes));
  return bytes < os::kHugePage ? std::aligned_alloc(kLine, bytes) : os::map_huge_pages(bytes);
}

void to_system(void* memory, size_t bytes) {
  if (block_observer) block_observer(-static_cast<ptrdiff_t>(bytes));
  ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
  if (bytes < os::kHugePage)
    std::free(memory);
  else
    os::unmap(memory, bytes);
}

void release_all(FreeBlock* block) {
  while (block) {
    FreeBlock* next = block->next;
    to_system(block, block->bytes);
    block = next;
  }
}

void clear(LocalPool& pool) {
  for (FreeBlock*& list : pool.free) release_all(std::exchange(list, nullptr));
  pool.bytes = 0;
  pool.limit = std::min(kLocalLimit, pool_limit.load());
}

// Large blocks are shared. Their list is not in the blocks: a leak checker cannot follow a link
// that lies in mapped memory.
class SharedPool {
 public:
  static SharedPool& instance() {
    static SharedPool& pool = *new SharedPool;
    return pool;
  }

  void* take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    for (size_t i = blocks_.size(); i-- > 0;)
      if (blocks_[i].bytes == bytes) return remove(i).memory;
    return nullptr;
  }

  void give(void* memory, size_t bytes) {
    const size_t limit = pool_limit;
    if (bytes > limit) return to_system(memory, bytes);
    ASAN_POISON_MEMORY_REGION(memory, bytes);
    std::unique_lock lock(mutex_);
    shrink(lock, limit - bytes, kMaxBlocks - 1);
    blocks_.push_back({memory, bytes});
    bytes_ += bytes;
  }

  void trim(size_t limit) {
    std::unique_lock lock(mutex_);
    shrink(lock, limit, kMaxBlocks);
  }

  size_t bytes() {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

 private:
  static constexpr size_t kMaxBlocks = 128;

  struct Block {
    void* memory;
    size_t bytes;
  };

  SharedPool() {
    blocks_.reserve(kMaxBlocks);
    const auto unlock = [] { instance().mutex_.unlock(); };
    os::at_fork([] { instance().mutex_.lock(); }, unlock, unlock);
  }

  Block remove(size_t index) {
    const Block block = blocks_[index];
    blocks_.erase(blocks_.begin() + static_cast<std::ptrdiff_t>(index));
    bytes_ -= block.bytes;
    return block;
  }

  void shrink(std::unique_lock<std::mutex>& lock, size_t most_bytes, size_t most_blocks) {
    while (bytes_ > most_bytes || blocks_.size() > most_blocks) {
      const Block oldest = remove(0);
      lock.unlock();
      to_system(oldest.memory, oldest.bytes);
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::vector<Block> blocks_;  // oldest first
  size_t bytes_ = 0;
};

[[gnu::constructor(os::kForkPool)]] void make_shared_pool() { SharedPool::instance(); }

}  // namespace

void* allocate_slowly(size_t wanted) {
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

void deallocate_slowly(void* memory, SizeClass size) noexcept {
  if (size.bytes > kLargestLocal) return SharedPool::instance().give(memory, size.bytes);
  // Starting over keeps sizes that are no longer used from filling the pool for good.
  LocalPool& pool = os::PerThread<LocalPool>::mine();
  clear(pool);
  if (size.bytes > pool.limit) return to_system(memory, size.bytes);
  pool.give(memory, size);
}

}  // namespace sinter::runtime

namespace sinter {

using runtime::LocalPool;
using runtime::SharedPool;

void set_pool_limit(size_t bytes) {
  runtime::pool_limit = bytes;
  runtime::clear(os::PerThread<LocalPool>::mine());
  SharedPool::instance().trim(bytes);
}

size_t pooled_bytes() {
  return os::PerThread<LocalPool>::mine().bytes + SharedPool::instance().bytes();
}

void empty_pool() {
  runtime::clear(os::PerThread<LocalPool>::mine());
  SharedPool::instance().trim(0);
}

}  // namespace sinter
